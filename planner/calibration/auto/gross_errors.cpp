#include "planner/calibration/auto/gross_errors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

#include "planner/numeric/elementwise.hpp"

namespace leadline::planner::curve {
namespace {

double gross_scale_mm(const Prior& prior) { return prior.options.gross.scale * prior.max_mm; }

}  // namespace

double gross_variance(const Prior& prior, double error_mm) {
  return error_mm * error_mm + std::pow(gross_scale_mm(prior), 2);
}

GrossErrors::GrossErrors(const Prior& prior, std::span<const Point> points)
    : rate_(prior.options.gross), points_(points) {
  if (!possible()) return;
  for (const Point& point : points) {
    const double cauchy = gross_scale_mm(prior) / (std::numbers::pi * point.gross_variance);
    log_tail_factors_.push_back(std::log(cauchy * std::sqrt(2 * std::numbers::pi * point.gross_variance)) +
                                point.error_mm * point.error_mm / point.gross_variance / 2);
  }
}

std::uint64_t GrossErrors::draw_from_prior(Random& random) const {
  std::uint64_t gross = 0;
  for (std::size_t i = 0; i < log_tail_factors_.size(); ++i) {
    const double rate =
        (rate_.gross_worth + std::popcount(gross)) / (rate_.gross_worth + rate_.clean_worth + static_cast<double>(i));
    if (random.chance(rate)) gross |= std::uint64_t{1} << i;
  }
  return gross;
}

std::uint64_t GrossErrors::draw_largest(Random& random) const {
  std::vector<std::size_t> order(points_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return std::abs(points_[i].error_mm); });
  order.resize(1 + random.below(order.size() / 2 + 1));
  std::uint64_t gross = 0;
  for (const std::size_t i : order) gross |= std::uint64_t{1} << i;
  return gross;
}

double GrossErrors::log_prior(std::uint64_t gross, std::size_t count) const {
  // Against the pattern with none, which is all that a ratio of two needs.
  double ratio = 1;
  for (int k = 0; k < std::popcount(gross); ++k) {
    ratio *= (rate_.gross_worth + k) / (rate_.clean_worth + static_cast<double>(count) - 1 - k);
  }
  return gross == 0 ? 0 : std::log(ratio);
}

double GrossErrors::log_tail_factor(std::uint64_t gross) const {
  double sum = 0;
  for (; gross != 0; gross &= gross - 1) sum += log_tail_factors_[std::countr_zero(gross)];
  return sum;
}

std::vector<double> GrossErrors::chances(std::span<const Hypothesis> hypotheses, const LeftOut& left_out,
                                         double heat) const {
  const std::size_t n = points_.size();
  std::vector<double> narrowing(left_out.variance.size());
  for (std::size_t first = 0; first < narrowing.size(); first += n) {
    for (std::size_t i = 0; i < n; ++i) {
      narrowing[first + i] = left_out.variance[first + i] / (left_out.variance[first + i] + points_[i].gross_variance);
    }
  }
  std::vector<double> odds = narrowing;
  log_in_place(odds);
  for (std::size_t first = 0; first < odds.size(); first += n) {
    for (std::size_t i = 0, at = first; i < n; ++i, ++at) {
      const double surprise = left_out.residual[at] * left_out.residual[at] / left_out.variance[at];
      odds[at] =
          std::clamp(heat * (log_tail_factors_[i] + (odds[at] + surprise * (1 - narrowing[at])) / 2), -12.0, 14.0);
    }
  }
  exp_in_place(odds);
  for (std::size_t h = 0; h < hypotheses.size(); ++h) {
    const int count = std::popcount(hypotheses[h].gross);
    for (std::size_t i = 0; i < n; ++i) {
      const double others = count - static_cast<int>(hypotheses[h].gross >> i & 1);
      const double gross = odds[h * n + i] * (rate_.gross_worth + others);
      odds[h * n + i] = gross / (gross + rate_.clean_worth + static_cast<double>(n) - 1 - others);
    }
  }
  return odds;
}

}  // namespace leadline::planner::curve
