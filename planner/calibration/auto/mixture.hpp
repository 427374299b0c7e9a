#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "planner/calibration/auto/population.hpp"
#include "planner/calibration/model.hpp"

namespace leadline::planner::curve {

/// The average of a population's processes, with the band that holds 90% of the mixture. It is worked out at close,
/// fixed nodes as they are needed, and interpolated, so a million distances cost little more than a hundred.
class Mixture {
 public:
  /// `population` must outlive this, unchanged.
  explicit Mixture(const Population& population) : population_(population) {}

  /// The aleatoric part leaves out the points' known variance.
  ErrorEstimate at(double distance_mm);

 private:
  const ErrorEstimate& node(long index);

  const Population& population_;
  std::unordered_map<long, std::vector<ErrorEstimate>> blocks_;
};

/// The mixture's first two moments at even distances, from a part of the population, and interpolated between them.
class Sketch {
 public:
  enum class Detail { kVariance, kCovariance };

  Sketch(const Population& population, double first_mm, double last_mm, std::size_t nodes, Detail detail,
         std::size_t camera = 0);

  [[nodiscard]] bool covers(double distance_mm) const { return first_mm_ <= distance_mm && distance_mm <= last_mm_; }

  // Beyond the ends, these give the value at the end.
  [[nodiscard]] double mean(double distance_mm) const { return interpolate(mean_, distance_mm); }
  [[nodiscard]] double variance(double distance_mm) const { return interpolate(variance_, distance_mm); }
  [[nodiscard]] double noise_variance(double distance_mm) const { return interpolate(noise_variance_, distance_mm); }

  /// As `ErrorModel::covariance`. Needs `Detail::kCovariance`.
  [[nodiscard]] std::vector<double> covariance(std::span<const double> rows_mm,
                                               std::span<const double> columns_mm) const;

 private:
  /// A distance lies `share` of the way from node `below` to the next.
  struct Between {
    std::size_t below;
    double share;
  };
  [[nodiscard]] Between locate(double distance_mm) const;
  [[nodiscard]] double interpolate(std::span<const double> values, double distance_mm) const;

  double first_mm_;
  double last_mm_;
  std::vector<double> mean_;
  std::vector<double> variance_;
  std::vector<double> noise_variance_;
  std::vector<double> covariance_;
};

}  // namespace leadline::planner::curve
