#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "planner/calibration/auto/process.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner::curve {

/// The `gross_variance` of a placement with this error: so wide that it hardly pulls on the curve.
double gross_variance(const Prior& prior, double error_mm);

/// Which of one camera's points are gross errors. They come at an unknown rate, and their sizes have Cauchy's tails.
class GrossErrors {
 public:
  /// `points` must outlive this.
  GrossErrors(const Prior& prior, std::span<const Point> points);

  /// False for points that have been screened already.
  [[nodiscard]] bool possible() const { return !points_.empty() && points_[0].gross_variance > 0; }

  [[nodiscard]] std::uint64_t draw_from_prior(Random& random) const;

  /// A pattern that doubts up to half of the points: those with the largest errors.
  [[nodiscard]] std::uint64_t draw_largest(Random& random) const;

  /// Of a pattern over the first `count` points.
  [[nodiscard]] double log_prior(std::uint64_t gross, std::size_t count) const;

  /// What to add to a process's log evidence, which takes gross errors to be Gaussian.
  [[nodiscard]] double log_tail_factor(std::uint64_t gross) const;

  /// For each hypothesis and point: the probability that it is gross, were all else as in that hypothesis.
  [[nodiscard]] std::vector<double> chances(std::span<const Hypothesis> hypotheses, const LeftOut& left_out,
                                            double heat) const;

 private:
  PriorOptions::Gross rate_;
  std::span<const Point> points_;
  std::vector<double> log_tail_factors_;
};

}  // namespace leadline::planner::curve
