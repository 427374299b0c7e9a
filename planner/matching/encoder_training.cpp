#include <algorithm>
#include <cmath>

#include "planner/matching/encoder.hpp"
#include "planner/matching/losses.hpp"
#include "planner/network/arrays.hpp"

namespace leadline::planner {
namespace {

/// Training time and memory stop growing past these.
constexpr std::size_t kMostTrainingIdentities = 1024;
constexpr std::size_t kMostTrainingRows = 16'384;

IdentityViews training_sample(const IdentityViews& views, Random& random) {
  RowGroups groups = group_rows(views.identities);
  random.shuffle(groups);
  std::stable_partition(groups.begin(), groups.end(), [](const auto& rows) { return rows.size() > 1; });
  groups.resize(std::min(groups.size(), kMostTrainingIdentities));
  for (auto& rows : groups) {
    random.shuffle(rows);
    rows.resize(std::min(rows.size(), kMostTrainingRows / groups.size()));
  }
  return select_views(views, groups);
}

/// Adds noisy copies of a third of the rows, so that quality falls with damage even where the table holds none.
void add_damaged_copies(IdentityViews& views, const MatchingSpace& space, Random& random) {
  const std::size_t originals = views.size();
  std::vector<float> spread(views.width);
  for (std::size_t row = 0; row < originals; ++row) {
    as_array(spread) += (as_array(views.row(row)) - as_array(space.centre)).abs() / static_cast<float>(originals);
  }
  for (std::size_t row = 0; row < originals; row += 3) {
    std::vector<float> copy = draw_weights(spread, random);
    as_array(copy) =
        as_array(views.row(row)) + as_array(copy) * static_cast<float>(std::exp(random.uniform(-2.5, 1.5)));
    views.vectors.insert(views.vectors.end(), copy.begin(), copy.end());
    views.identities.push_back(views.identities[row]);
  }
}

/// The steps of training one encoder.
class EncoderSchool {
 public:
  EncoderSchool(IdentityViews views, MatchingMethod method, Random random)
      : random_(random), encoder_{method, fit_matching_space(views, random.fork(0))}, originals_(views.size()) {
    add_damaged_copies(views, encoder_.space, random_);
    placed_ = {encoder_.space.dimensions(), encoder_.space.coordinates(views.matrix()), std::move(views.identities)};
    inputs_ = head_inputs(placed_.matrix());
  }

  Encoder train() {
    if (encoder_.method == MatchingMethod::kPfe) {
      descend(pfe_loss(placed_.matrix()), batches_of_pairs());
    } else {
      std::vector<float> centres = train_to_classify();
      if (encoder_.method == MatchingMethod::kDulRegression) train_toward(centres);
      rescale_variances();
    }
    measure_population();
    return encoder_;
  }

 private:
  static constexpr std::size_t kBatch = 64;
  static constexpr float kSharpness = 6;

  /// Trains a new head, and returns the loss's own parameters.
  std::vector<float> descend(const Loss& loss, const Sampler& sampler, const std::vector<float>& own = {}) {
    const Mlp head = encoder_.head();
    const Mlp::Layer& last = head.layers().back();
    Weights sd = head.he_sd(1);
    // A shift that suits the training identities harms new ones, so its prior is narrow.
    for (std::size_t at = last.first; at < last.end(); ++at) {
      if ((at - last.first) % last.outputs >= placed_.width) sd[at] *= 0.1F;
    }
    std::fill_n(sd.begin() + static_cast<std::ptrdiff_t>(last.biases()), placed_.width,
                10);  // Any usual σ is as likely.
    Weights start = draw_weights(sd, random_);
    std::fill(start.begin() + static_cast<std::ptrdiff_t>(last.first), start.end(), 0);
    start.insert(start.end(), own.begin(), own.end());

    Objective objective(head, {{inputs_.data(), placed_.size(), head.inputs()}, loss}, sampler, random_.fork(1));
    Optimiser optimiser(std::move(start));
    // A Gaussian loss sums over dimensions, and so outweighs a softmax loss about a hundredfold.
    const float strength = (own.empty() ? 10 : 0.1F) / static_cast<float>(placed_.size());
    optimiser.descend({.steps = 600, .rate = 0.01F, .last_rate = 0}, [&](auto parameters, auto gradient) {
      objective(parameters, gradient);
      add_prior_slope(parameters, {}, sd, strength, gradient);
    });
    const std::span trained(optimiser.parameters());
    encoder_.weights.assign(trained.begin(), trained.end() - static_cast<std::ptrdiff_t>(own.size()));
    return {trained.end() - static_cast<std::ptrdiff_t>(own.size()), trained.end()};
  }

  [[nodiscard]] Sampler batches_of_pairs() const {
    return [pairs = PairSampler(placed_.identities)](std::vector<std::size_t>& rows, Random& random) {
      rows.clear();
      while (rows.size() < kBatch) {
        const auto [first, second] = pairs.same(random);
        rows.insert(rows.end(), {first, second});
      }
    };
  }

  [[nodiscard]] std::vector<float> mean_centres() const {
    std::vector<float> centres;
    for (const auto& rows : group_rows(std::span(placed_.identities).first(originals_))) {
      centres.resize(centres.size() + placed_.width);
      for (const std::size_t row : rows) {
        as_array(std::span(centres).last(placed_.width)) +=
            as_array(placed_.row(row)) / static_cast<float>(rows.size());
      }
    }
    return centres;
  }

  std::vector<float> train_to_classify() {
    const auto rows = first_rows(placed_.size());
    std::vector<float> means = mean_centres();
    std::vector<float> centres = descend(dul_classification_loss(placed_.matrix(), placed_.identities, kSharpness),
                                         batches_of(rows, kBatch), means);
    // The classifier learns a direction alone. Each centre goes as far along it as its identity's mean does.
    for (std::size_t first = 0; first < centres.size(); first += placed_.width) {
      auto centre = as_array(std::span(centres).subspan(first, placed_.width));
      centre *=
          (centre * as_array(std::span(means).subspan(first, placed_.width))).sum() / (centre.square().sum() + 1e-12F);
    }
    return centres;
  }

  void train_toward(const std::vector<float>& centres) {
    const auto rows = first_rows(placed_.size());
    descend(dul_regression_loss(placed_.matrix(), placed_.identities, centres), batches_of(rows, kBatch));
  }

  /// DUL's σ ranks inputs, but is not the spread among views that a likelihood needs. So each ln σ² becomes a straight
  /// line in their mean, the input's level, fitted by the mutual likelihood score and folded into the head.
  void rescale_variances() {
    const std::size_t width = placed_.width;
    std::vector<float> means;
    std::vector<float> levels;
    for (const Embedding& embedding : encoder_.embed_coordinates(placed_.matrix())) {
      means.insert(means.end(), embedding.mean.begin(), embedding.mean.end());
      levels.push_back(as_array(embedding.variance).log().mean());
    }
    const float usual_level = as_array(levels).mean();
    const float spread = std::sqrt((as_array(levels) - usual_level).square().mean()) + 1e-3F;
    as_array(levels) = (as_array(levels) - usual_level) / spread;

    const Mlp lines({1, width});
    Objective objective(lines, {{levels.data(), levels.size(), 1}, pfe_loss({means.data(), levels.size(), width})},
                        batches_of_pairs(), random_.fork(2));
    Optimiser optimiser(Weights(lines.size()));
    optimiser.descend({.steps = 300, .rate = 0.05F, .last_rate = 0}, std::ref(objective));
    const std::span fitted(optimiser.parameters());
    const auto slopes = as_array(fitted.first(width)) / spread;

    const Mlp::Layer last = encoder_.head().layers().back();
    for (std::size_t first = last.first; first < last.end(); first += last.outputs) {
      auto row = as_array(std::span(encoder_.weights).subspan(first, width));
      row = slopes * row.mean();
    }
    as_array(std::span(encoder_.weights).subspan(last.biases(), width)) +=
        as_array(fitted.last(width)) - slopes * usual_level;
  }

  void measure_population() {
    const auto embeddings = encoder_.embed_coordinates({placed_.vectors.data(), originals_, placed_.width});
    const auto centres = fuse_identities(embeddings, std::span(placed_.identities).first(originals_));
    std::vector<float> precision(placed_.width);
    for (const Embedding& embedding : embeddings) {
      as_array(precision) += 1 / as_array(embedding.variance) / static_cast<float>(originals_);
    }
    std::vector<float> seen(placed_.width, 0.5F);
    for (const Embedding& centre : centres) as_array(seen) += as_array(centre.mean).square() * as_array(precision);
    // A few identities show poorly where new ones will differ. Until there are dozens, lean on what cosine assumes:
    // that an axis tells identities apart in proportion to its variance in the user's own vectors.
    constexpr float kAssumedIdentities = 30;
    const auto count = static_cast<float>(centres.size());
    const std::vector<float> variances = encoder_.space.axis_variances();
    const auto assumed = as_array(variances) / as_array(variances).sum() * 2 * as_array(seen).sum() / count;
    encoder_.population.resize(placed_.width);
    as_array(encoder_.population) =
        (as_array(seen) + kAssumedIdentities * assumed) / (count + kAssumedIdentities) / as_array(precision);

    const LikelihoodRatio ratio(encoder_.population);
    std::vector<double> information;
    information.reserve(embeddings.size());
    for (const Embedding& embedding : embeddings) information.push_back(ratio.information(embedding));
    const auto good = information.begin() + static_cast<std::ptrdiff_t>(information.size() * 3 / 4);
    std::ranges::nth_element(information, good);
    encoder_.good_information = static_cast<float>(*good);
  }

  Random random_;
  Encoder encoder_;
  std::size_t originals_;
  IdentityViews placed_;  ///< In the encoder's space: the originals, then the damaged copies.
  std::vector<float> inputs_;
};

}  // namespace

Encoder train_encoder(const IdentityViews& views, MatchingMethod method, Random random) {
  IdentityViews sample = training_sample(views, random);
  return EncoderSchool(std::move(sample), method, random).train();
}

}  // namespace leadline::planner
