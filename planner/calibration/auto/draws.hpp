#pragma once

// What a mean and a covariance cannot say. A step at an unknown place, or a drift that few hypotheses believe in, adds
// little variance anywhere and yet breaks a tolerance, so these questions are put to draws from each hypothesis.

#include <optional>
#include <span>
#include <vector>

#include "planner/calibration/auto/mixture.hpp"

namespace leadline::planner::curve {

/// As `ErrorModel::errors_left`, for the curve that `mixture` predicts.
std::vector<double> draw_errors_left(const Population& population, Mixture& mixture,
                                     std::span<const double> distances_mm, const DistanceSpans& spans);

/// The posterior of the step and of the drift.
class Coefficients {
 public:
  /// `population` must outlive this, unchanged.
  explicit Coefficients(const Population& population);

  [[nodiscard]] Drift drift(double distance_mm) const;
  /// Empty unless it is more likely than not.
  [[nodiscard]] std::optional<Step> step() const;

 private:
  const Population& population_;
  std::vector<double> draws_;
};

}  // namespace leadline::planner::curve
