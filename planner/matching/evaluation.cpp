#include "planner/matching/evaluation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "planner/matching/encoder.hpp"
#include "planner/network/arrays.hpp"
#include "planner/numeric/parallel.hpp"

namespace leadline::planner {
namespace {

using PairScorer = std::function<double(std::size_t, std::size_t)>;

/// Pairs of held-out rows, and one method's scores of them.
class ScoredPairs {
 public:
  ScoredPairs(std::span<const int> identities, Random random, const PairScorer& score) {
    const PairSampler sampler(identities);
    for (std::size_t draw = 0; draw < 10'000; ++draw) same_.push_back(scored(sampler.same(random), score));
    for (std::size_t draw = 0; draw < 30'000; ++draw) different_.push_back(scored(sampler.different(random), score));
  }

  /// Of the pairs whose rows are both kept. Nothing where either kind runs out.
  [[nodiscard]] std::optional<PairScores> among(const std::function<bool(std::size_t)>& kept) const {
    const auto scores = [&](const std::vector<Scored>& pairs) {
      std::vector<float> values;
      for (const auto& [pair, score] : pairs) {
        if (kept(pair.first) && kept(pair.second)) values.push_back(score);
      }
      return values;
    };
    std::vector<float> same = scores(same_);
    std::vector<float> different = scores(different_);
    if (same.empty() || different.empty()) return std::nullopt;
    return PairScores(std::move(same), std::move(different));
  }

  [[nodiscard]] PairScores all() const {
    return *among([](std::size_t) { return true; });
  }

 private:
  struct Scored {
    PairSampler::Pair pair;
    float score;
  };

  static Scored scored(PairSampler::Pair pair, const PairScorer& score) {
    return {pair, static_cast<float>(score(pair.first, pair.second))};
  }

  std::vector<Scored> same_;
  std::vector<Scored> different_;
};

MethodFigures figures_of(std::string_view name, const PairScores& scores) {
  MethodFigures figures{.name = name, .auc = scores.auc(), .errors = {scores.equal_error()}};
  std::ranges::transform(kFalseAcceptRates, figures.true_accepts.begin(),
                         [&](double rate) { return scores.true_accepts(rate); });
  return figures;
}

MethodFigures judge_cosine(const IdentityFold& fold, bool centred, Random pairs) {
  const std::size_t width = fold.training.width;
  std::vector<float> centre(width);
  for (std::size_t row = 0; centred && row < fold.training.size(); ++row) {
    as_array(centre) += as_array(fold.training.row(row)) / static_cast<float>(fold.training.size());
  }
  IdentityViews units = fold.held_out;
  for (std::size_t row = 0; row < units.size(); ++row) {
    auto unit = as_array(std::span(units.vectors).subspan(row * width, width));
    unit -= as_array(centre);
    unit /= static_cast<float>(std::max(std::sqrt(unit.cast<double>().square().sum()), 1e-30));
  }
  const auto cosine = [&](std::size_t a, std::size_t b) {
    return (as_array(units.row(a)) * as_array(units.row(b))).sum();
  };
  return figures_of(centred ? "cosine_centred" : "cosine", ScoredPairs(units.identities, pairs, cosine).all());
}

MethodFigures judge_encoder(const Encoder& encoder, const IdentityViews& held_out, Random pairs) {
  const std::vector<Embedding> embeddings = encoder.embed(held_out.matrix());
  const LikelihoodRatio ratio(encoder.population);
  const auto prepared = ratio.prepare(embeddings);
  std::vector<double> information(embeddings.size());
  std::ranges::transform(embeddings, information.begin(), [&](const auto& one) { return ratio.information(one); });
  const ScoredPairs scored(held_out.identities, pairs, [&](auto a, auto b) { return ratio(prepared[a], prepared[b]); });
  MethodFigures figures = figures_of(kMatchingMethodNames[static_cast<int>(encoder.method)], scored.all());

  std::vector<double> rising = information;
  std::ranges::sort(rising);
  for (const double share : std::span(kSetAsideShares).subspan(1)) {
    const double least = rising[static_cast<std::size_t>(share * static_cast<double>(rising.size()))];
    const auto kept = scored.among([&](std::size_t row) { return information[row] >= least; });
    if (kept) figures.errors.push_back(kept->equal_error());
  }
  const auto plain = [&](std::size_t a, std::size_t b) { return mutual_likelihood(embeddings[a], embeddings[b]); };
  figures.plain_score_auc = ScoredPairs(held_out.identities, pairs, plain).all().auc();
  return figures;
}

MethodFigures mean_figures(std::span<const MethodFigures> folds) {
  MethodFigures mean = folds.front();
  for (std::size_t index = 1; index < folds.size(); ++index) {
    const MethodFigures& fold = folds[index];
    const auto include = [&](double& so_far, double value) {
      so_far += (value - so_far) / static_cast<double>(index + 1);
    };
    include(mean.auc, fold.auc);
    if (mean.plain_score_auc) include(*mean.plain_score_auc, *fold.plain_score_auc);
    for (std::size_t k = 0; k < mean.true_accepts.size(); ++k) include(mean.true_accepts[k], fold.true_accepts[k]);
    mean.errors.resize(std::min(mean.errors.size(), fold.errors.size()));
    for (std::size_t k = 0; k < mean.errors.size(); ++k) include(mean.errors[k], fold.errors[k]);
  }
  return mean;
}

/// The share of `rising` that lies above `threshold`.
double share_above(const std::vector<float>& rising, float threshold) {
  return static_cast<double>(rising.end() - std::ranges::upper_bound(rising, threshold)) /
         static_cast<double>(rising.size());
}

}  // namespace

PairScores::PairScores(std::vector<float> same, std::vector<float> different)
    : same_(std::move(same)), different_(std::move(different)) {
  std::ranges::sort(same_);
  std::ranges::sort(different_);
}

double PairScores::auc() const {
  double wins = 0;
  for (const float score : same_) {
    const auto ties = std::ranges::equal_range(different_, score);
    wins += static_cast<double>(ties.begin() - different_.begin()) + static_cast<double>(ties.size()) / 2;
  }
  return wins / static_cast<double>(same_.size()) / static_cast<double>(different_.size());
}

double PairScores::true_accepts(double false_accept_rate) const {
  const auto let_through = static_cast<std::size_t>(false_accept_rate * static_cast<double>(different_.size()));
  return share_above(same_, different_[different_.size() - 1 - let_through]);
}

double PairScores::equal_error() const {
  const auto false_rejects = [&](float threshold) { return 1 - share_above(same_, threshold); };
  // The last of them lets no different pair through, so the search ends on one.
  const float threshold = *std::ranges::partition_point(
      different_, [&](float score) { return share_above(different_, score) > false_rejects(score); });
  return (share_above(different_, threshold) + false_rejects(threshold)) / 2;
}

MatchingEvaluation evaluate_matching(const IdentityViews& views, std::uint64_t seed) {
  constexpr std::size_t kCosines = 2;
  const Random random(seed);
  const std::vector<IdentityFold> folds = fold_identities(views, random.fork(0));
  std::vector<MethodFigures> figures((kCosines + kMatchingMethodNames.size()) * folds.size());
  parallel_for(figures.size(), [&](std::size_t index) {
    const std::size_t method = index / folds.size();
    const IdentityFold& fold = folds[index % folds.size()];
    const Random pairs = random.fork(1 + index % folds.size());
    if (method < kCosines) {
      figures[index] = judge_cosine(fold, method == 1, pairs);
    } else {
      const Encoder encoder =
          train_encoder(fold.training, static_cast<MatchingMethod>(method - kCosines), pairs.fork(0));
      figures[index] = judge_encoder(encoder, fold.held_out, pairs);
    }
  });
  MatchingEvaluation evaluation{folds.size()};
  for (std::size_t first = 0; first < figures.size(); first += folds.size()) {
    evaluation.methods.push_back(mean_figures(std::span(figures).subspan(first, folds.size())));
  }
  return evaluation;
}

}  // namespace leadline::planner
