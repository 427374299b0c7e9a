#pragma once

#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "planner/matching/encoder.hpp"

namespace leadline::test {

/// Identities drawn from the unit Gaussian, and views that scatter about them. The first `identities` rows hold one
/// view of each, and so on. Equal seeds give equal identities.
inline planner::IdentityViews gaussian_identities(std::size_t identities, std::size_t views, std::size_t width,
                                                  std::uint64_t seed, double scatter = 0.6) {
  planner::IdentityViews made{width};
  planner::Random noise = planner::Random(seed).fork(identities + views);
  for (std::size_t row = 0; row < identities * views; ++row) {
    planner::Random centre = planner::Random(seed + 1000).fork(row % identities);
    for (std::size_t k = 0; k < width; ++k) {
      made.vectors.push_back(static_cast<float>(centre.normal() + scatter * noise.normal()));
    }
    made.identities.push_back(static_cast<int>(row % identities));
  }
  return made;
}

/// Vectors such as a network gives, which a matcher's independent Gaussians describe only roughly: identities vary
/// along a few factors, and views along others, such as pose, and by noise of their own.
class IdentityWorld {
 public:
  struct Options {
    std::size_t width = 64;
    std::size_t factors = 32;
    double decay = 0.5;        ///< Factor k has a spread of (k + 1)^-decay.
    std::size_t families = 0;  ///< Of look-alikes, which share three quarters of their variance.
    double pose = 0.3;
    double noise = 0.25;
    double uneven = 0.3;  ///< The standard deviation of the log of a view's noise.
  };

  IdentityWorld(const Options& options, std::uint64_t seed) : options_(options), random_(seed) {
    directions_.resize((options.factors + kPoses) * options.width);
    for (double& value : directions_) value = random_.normal();
  }

  /// Of the identities numbered from `first`. Each call draws new views.
  planner::IdentityViews views(std::size_t first, std::size_t identities, std::size_t views) {
    planner::IdentityViews made{options_.width};
    for (std::size_t row = 0; row < identities * views; ++row) {
      const std::vector<double> vector = view_of(first + row % identities);
      made.vectors.insert(made.vectors.end(), vector.begin(), vector.end());
      made.identities.push_back(static_cast<int>(row % identities));
    }
    return made;
  }

 private:
  static constexpr std::size_t kPoses = 4;

  std::vector<double> view_of(std::size_t identity) {
    planner::Random own = identities_.fork(identity);
    planner::Random family = identities_.fork(~own.below(std::max<std::size_t>(options_.families, 1)));
    const double noise = options_.noise * std::exp(options_.uneven * random_.normal());
    std::vector<double> vector(options_.width);
    for (double& value : vector) value = noise * random_.normal();
    for (std::size_t k = 0; k < options_.factors + kPoses; ++k) {
      const double trait = options_.families > 0 ? 0.866 * family.normal() + 0.5 * own.normal() : own.normal();
      const double weight =
          k < options_.factors ? trait * std::pow(k + 1, -options_.decay) / 2 : options_.pose * random_.normal() / 2;
      for (std::size_t column = 0; column < options_.width; ++column)
        vector[column] += weight * directions_[k * options_.width + column];
    }
    return vector;
  }

  Options options_;
  planner::Random random_;
  planner::Random identities_ = random_.fork(1);
  std::vector<double> directions_;
};

/// Adds Gaussian noise to each row: `levels[row]` times each column's standard deviation.
inline planner::IdentityViews degraded(planner::IdentityViews views, const std::vector<double>& levels) {
  planner::Random random(17);
  const auto rows = static_cast<double>(views.size());
  for (std::size_t column = 0; column < views.width; ++column) {
    double mean = 0;
    double variance = 0;
    for (std::size_t row = 0; row < views.size(); ++row) mean += views.row(row)[column] / rows;
    for (std::size_t row = 0; row < views.size(); ++row) variance += std::pow(views.row(row)[column] - mean, 2) / rows;
    for (std::size_t row = 0; row < views.size(); ++row) {
      views.vectors[row * views.width + column] +=
          static_cast<float>(levels[row] * std::sqrt(variance) * random.normal());
    }
  }
  return views;
}

/// A random half of the rows get noise at a level from 0.5 to 2.
inline planner::IdentityViews half_degraded(const planner::IdentityViews& views) {
  planner::Random random(5);
  std::vector<double> levels(views.size());
  for (double& level : levels) level = random.chance(0.5) ? random.uniform(0.5, 2) : 0;
  return degraded(views, levels);
}

/// Trains on some identities, half degraded. Returns the others' mean quality under noise of level 0, 0.5, 1 and 2.
inline std::vector<double> held_out_qualities(const planner::IdentityViews& clean, planner::MatchingMethod method) {
  const auto [training, held_out] = planner::fold_identities(clean, planner::Random(1))[0];
  const planner::Encoder encoder = planner::train_encoder(half_degraded(training), method, planner::Random(1));
  std::vector<double> means;
  for (const double level : {0.0, 0.5, 1.0, 2.0}) {
    const auto qualities = encoder.qualities(degraded(held_out, std::vector(held_out.size(), level)).matrix());
    means.push_back(std::reduce(qualities.begin(), qualities.end(), 0.0) / static_cast<double>(qualities.size()));
  }
  return means;
}

/// With the columns id, `identity_column`, and x0, x1 and so on.
inline std::string views_csv(const planner::IdentityViews& views, const std::string& identity_column = "label") {
  std::string csv = "id," + identity_column;
  for (std::size_t k = 0; k < views.width; ++k) csv += ",x" + std::to_string(k);
  for (std::size_t row = 0; row < views.size(); ++row) {
    csv += "\nview-" + std::to_string(row) + ",mug-" + std::to_string(views.identities[row]);
    for (const float value : views.row(row)) csv += "," + std::to_string(value);
  }
  return csv + "\n";
}

}  // namespace leadline::test
