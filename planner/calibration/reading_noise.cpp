#include "planner/calibration/reading_noise.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <boost/math/statistics/univariate_statistics.hpp>

namespace leadline::planner {

ReadingNoise::ReadingNoise(std::span<const Placement> placements) {
  using boost::math::statistics::median;
  constexpr std::size_t kEnough = 512;
  std::vector<double> log_distances;
  std::vector<double> log_spreads;
  std::vector<double> counts;
  for (std::size_t i = 0; i < placements.size(); i += 1 + placements.size() / kEnough) {
    const Placement& placement = placements[i];
    const auto readings = static_cast<double>(placement.readings);
    counts.push_back(readings);
    if (readings < 2 || placement.spread_mm <= 0 || placement.true_mm <= 0) continue;
    log_distances.push_back(std::log(placement.true_mm));
    // The median of a sample variance lies below the true variance, by this factor (Wilson and Hilferty).
    log_spreads.push_back(std::log(placement.spread_mm) - 1.5 * std::log(1 - 2 / (9 * (readings - 1))));
  }
  if (log_spreads.empty()) return;

  // Medians throughout, as a person in view spoils a spread too. The slope joins those of the near and far halves.
  std::vector<double> reordered = log_distances;
  const double pivot = median(reordered);
  const auto half_median = [&](const std::vector<double>& values, double side) {
    std::vector<double> half;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (side * (log_distances[i] - pivot) >= 0) half.push_back(values[i]);
    }
    return median(half);
  };
  const double run = half_median(log_distances, 1) - half_median(log_distances, -1);
  if (run > 0.1) exponent_ = std::clamp((half_median(log_spreads, 1) - half_median(log_spreads, -1)) / run, 0.0, 3.0);
  for (std::size_t i = 0; i < log_spreads.size(); ++i) log_spreads[i] -= exponent_ * (log_distances[i] - pivot);
  level_mm_ = std::exp(median(log_spreads));
  pivot_mm_ = std::exp(pivot);
  typical_readings_ = median(counts);
}

double ReadingNoise::variance(double distance_mm) const {
  if (!known()) return 0;
  return level_mm_ * level_mm_ * std::pow(std::max(distance_mm, 0.0) / pivot_mm_, 2 * exponent_);
}

double ReadingNoise::variance_of(const Placement& placement) const {
  if (!known() && placement.spread_mm <= 0) return 0;
  // A spread of a handful of readings says little by itself.
  constexpr double kFitWorth = 5;
  const auto readings = static_cast<double>(std::max<std::size_t>(placement.readings, 1));
  const double own = placement.spread_mm > 0 ? readings - 1 : 0;
  const double fitted = variance(placement.true_mm);
  return (own * placement.spread_mm * placement.spread_mm + kFitWorth * fitted) / (own + kFitWorth) / readings;
}

}  // namespace leadline::planner
