#include "planner/labeling/blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "planner/labeling/beliefs.hpp"
#include "planner/numeric/archive.hpp"

namespace leadline::planner {
namespace {

struct Recipe {
  float second_share = 0;
  float sharpness = 1;  ///< About the labels' class shares.
};

void mix_in(Beliefs& beliefs, const Beliefs& other, float share) {
  for (std::size_t i = 0; i < beliefs.values.size(); ++i) {
    beliefs.values[i] += share * (other.values[i] - beliefs.values[i]);
  }
}

/// Of the labels, with one more of each class so that none is ruled out.
std::vector<float> label_shares(const Examples& examples) {
  std::vector<float> shares(examples.classes, 1);
  if (examples.even_classes) return shares;
  for (const int label : examples.labels) ++shares[label];
  for (float& share : shares) share /= static_cast<float>(examples.labels.size() + examples.classes);
  return shares;
}

double log_likelihood(const Beliefs& beliefs, std::span<const int> labels) {
  double sum = 0;
  for (std::size_t row = 0; row < labels.size(); ++row) sum += std::log(beliefs.of(0, labels[row])[row]);
  return sum;
}

/// The posterior mean over a grid of recipes. The prior favours equal shares and no sharpening.
Recipe best_recipe(const std::vector<HeldOut>& held_out, std::span<const int> labels,
                   std::span<const float> class_shares) {
  constexpr double kLogSharpnessDeviation = 0.3;
  // Flattening leads to the class shares. The more uneven they are, the likelier that little else is known.
  const double unevenness =
      double{std::ranges::max(class_shares)} / std::reduce(class_shares.begin(), class_shares.end()) -
      1 / static_cast<double>(class_shares.size());
  const double flattening_deviation = kLogSharpnessDeviation + 2 * unevenness;
  constexpr double kEvenness = 4;  // The share's prior is Beta(5, 5).
  const int shares = held_out.size() > 1 ? 10 : 1;
  std::vector<Recipe> recipes;
  std::vector<double> log_posterior;
  for (int step = 0; step < shares; ++step) {
    const float share = (static_cast<float>(step) + 0.5F) / static_cast<float>(shares);
    Beliefs mixed = held_out.front().beliefs;
    mix_in(mixed, held_out.back().beliefs, share);
    const double optimism = std::lerp(held_out.front().optimism, held_out.back().optimism, share);
    for (int notch = unevenness > 0.1 ? -14 : -5; notch <= 7; ++notch) {
      const double log_sharpness = 0.16 * notch;
      recipes.push_back({share, static_cast<float>(std::exp(log_sharpness))});
      const double log_prior =
          kEvenness * std::log(share * (1 - share)) -
          std::pow(log_sharpness / (notch < 0 ? flattening_deviation : kLogSharpnessDeviation), 2) / 2;
      log_posterior.push_back(
          log_prior + log_likelihood(sharpened(mixed, recipes.back().sharpness, class_shares), labels) - optimism);
    }
  }
  const double peak = std::ranges::max(log_posterior);
  double total = 0;
  double share = 0;
  double sharpness = 0;
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    const double weight = std::exp(log_posterior[i] - peak);
    total += weight;
    share += weight * recipes[i].second_share;
    sharpness += weight * recipes[i].sharpness;
  }
  return {static_cast<float>(share / total), static_cast<float>(sharpness / total)};
}

class Blend final : public Classifier {
 public:
  Blend(std::unique_ptr<BlendPart> first, std::unique_ptr<BlendPart> second) {
    parts_.push_back(std::move(first));
    if (second) parts_.push_back(std::move(second));
  }

  void fit(const Examples& examples, Random random) override {
    constexpr std::size_t kJudgedOn = 2048;
    std::vector<std::size_t> judged(std::min(kJudgedOn, examples.labels.size()));
    std::vector<int> labels(judged.size());
    for (std::size_t i = 0; i < judged.size(); ++i) {
      judged[i] = i * examples.labels.size() / judged.size();
      labels[i] = examples.labels[judged[i]];
    }
    std::vector<HeldOut> held_out(parts_.size());
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      parts_[part]->fit(examples, random.fork(part));
      const HeldOut all = parts_[part]->take_held_out();
      held_out[part] = {select_rows(all.beliefs, judged), all.optimism};
    }
    class_shares_ = label_shares(examples);
    recipe_ = best_recipe(held_out, labels, class_shares_);
  }

  void update(const Examples& examples, Random random) override {
    for (std::size_t part = 0; part < parts_.size(); ++part) parts_[part]->update(examples, random.fork(part));
  }

  void unlearn(const Examples& examples, std::size_t example, Random random) override {
    for (std::size_t part = 0; part < parts_.size(); ++part)
      parts_[part]->unlearn(examples, example, random.fork(part));
  }

  void save(ArchiveWriter& archive) const override {
    archive(recipe_.second_share, recipe_.sharpness, class_shares_);
    for (const auto& part : parts_) part->save(archive);
  }

  void load(ArchiveReader& archive, const FitShape& shape) override {
    archive(recipe_.second_share, recipe_.sharpness, class_shares_);
    require_sound(recipe_.second_share >= 0 && recipe_.second_share <= 1 && std::isnormal(recipe_.sharpness) &&
                      are_class_shares(class_shares_, shape.classes),
                  "the weights of its parts are out of range");
    for (const auto& part : parts_) part->load(archive, shape);
  }

  [[nodiscard]] Beliefs believe(Rows rows) const override {
    Beliefs beliefs = parts_.front()->believe(rows);
    if (parts_.size() > 1) mix_in(beliefs, parts_.back()->believe(rows), recipe_.second_share);
    recentre(beliefs, sharpened(consensus(beliefs), recipe_.sharpness, class_shares_));
    return beliefs;
  }

 private:
  std::vector<std::unique_ptr<BlendPart>> parts_;
  Recipe recipe_;
  std::vector<float> class_shares_;
};

}  // namespace

std::unique_ptr<Classifier> make_blend(std::unique_ptr<BlendPart> first, std::unique_ptr<BlendPart> second) {
  return std::make_unique<Blend>(std::move(first), std::move(second));
}

}  // namespace leadline::planner
