#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "planner/calibration/auto/hypothesis.hpp"

namespace leadline::planner::curve {

/// A hypothesis has one bit for each point.
inline constexpr std::size_t kMaxPoints = 64;

/// One placement, or the mean of several that lie close together.
struct Point {
  Site site;
  double error_mm = 0;
  double known_variance = 0;  ///< Of each placement, on top of the hypothesis's noise.
  double count = 1;
  double scatter = 0;         ///< The sum of the placements' squared departures from their mean.
  double gross_variance = 0;  ///< Added where a hypothesis takes the point for a gross error.
};

/// Gaussian-process regression on the same points under many hypotheses, which share the processor's vector lanes.
/// A result with a value for each hypothesis and each of something else holds the first hypothesis's values first.

/// The log density of the errors, less a constant.
std::vector<double> log_evidence(std::span<const Point> points, std::span<const Hypothesis> hypotheses);

/// Each point against the prediction from all the others. Points before `first` are skipped, and get 0 and 1.
struct LeftOut {
  std::vector<double> log_evidence;
  std::vector<double> residual;
  std::vector<double> variance;  ///< Of the residual, were the point not a gross error.
};
LeftOut leave_one_out(std::span<const Point> points, std::span<const Hypothesis> hypotheses, std::size_t first = 0);

struct Posteriors {
  std::vector<double> mean;
  std::vector<double> variance;
  std::vector<double> noise;  ///< A standard deviation.
  /// On request: the covariance of each pair of sites, summed over the hypotheses.
  std::vector<double> covariance_sum;
};
Posteriors posteriors(std::span<const Point> points, std::span<const Hypothesis> hypotheses,
                      std::span<const Site> sites, bool with_covariance);

/// Joint draws from each hypothesis's posterior, `kDrawsEach` of them in a row. A draw holds the curve at each site,
/// and then the coefficients of the feature and of the drift. Each value takes one of `normals`.
inline constexpr std::size_t kDrawsEach = 6;
inline constexpr std::size_t kCoefficients = 2;
std::vector<double> posterior_draws(std::span<const Point> points, std::span<const Hypothesis> hypotheses,
                                    std::span<const Site> sites, std::span<const double> normals);

}  // namespace leadline::planner::curve
