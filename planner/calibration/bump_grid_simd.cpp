#include <algorithm>
#include <cmath>

#include "planner/calibration/bump_grid.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "planner/calibration/bump_grid_simd.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leadline::planner::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// `terms` are the weights times their falls from the bump at `own`.
template <class Tag>
HWY_INLINE void add_square_at(Tag d, const BumpGrid::Tables& tables, std::span<const double> terms, std::size_t own,
                              double sign, std::size_t at, double* totals) {
  const auto farther = hn::LoadU(d, &tables.farther[at]);
  const auto nearer = hn::LoadU(d, &tables.nearer[at]);
  auto far_sum = hn::Zero(d);
  auto near_sum = hn::Zero(d);
  for (std::size_t bump = terms.size() - 1; bump-- > own;)
    far_sum = hn::MulAdd(far_sum, farther, hn::Set(d, terms[bump]));
  for (std::size_t bump = 0; bump < own; ++bump) near_sum = hn::MulAdd(near_sum, nearer, hn::Set(d, terms[bump]));
  const auto sum =
      hn::MulAdd(hn::MulAdd(near_sum, nearer, far_sum), hn::LoadU(d, &tables.height[at]), hn::Set(d, terms.back()));
  hn::StoreU(hn::MulAdd(sum * hn::Set(d, sign), sum, hn::LoadU(d, totals + at)), d, totals + at);
}

void add_bump_squares(const BumpGrid::Tables& tables, std::span<const double> weights, double sign, double* totals) {
  const hn::ScalableTag<double> wide;
  std::vector<double> terms(weights.begin(), weights.end());
  for (std::size_t own = 0; own < tables.falls.size(); ++own) {
    for (std::size_t bump = 0; bump < tables.falls.size(); ++bump) {
      terms[bump] = weights[bump] * tables.falls[bump > own ? bump - own : own - bump];
    }
    std::size_t at = tables.starts[own];
    const std::size_t end = tables.starts[own + 1];
    for (; at + hn::Lanes(wide) <= end; at += hn::Lanes(wide))
      add_square_at(wide, tables, terms, own, sign, at, totals);
    for (; at < end; ++at) add_square_at(hn::CappedTag<double, 1>(), tables, terms, own, sign, at, totals);
  }
}

}  // namespace leadline::planner::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leadline::planner {

HWY_EXPORT(add_bump_squares);

BumpGrid::BumpGrid(std::span<const double> distances_mm, std::span<const double> centres_mm, double width_mm) {
  const double gap = (centres_mm[1] - centres_mm[0]) / width_mm;
  std::size_t at = 0;
  for (std::size_t bump = 0; bump < centres_mm.size(); ++bump) {
    tables_.starts.push_back(at);
    tables_.falls.push_back(std::exp(-0.5 * std::pow(gap * static_cast<double>(bump), 2)));
    for (; at < distances_mm.size(); ++at) {
      const double widths = (distances_mm[at] - centres_mm[bump]) / width_mm;
      if (widths > gap / 2 && bump + 1 < centres_mm.size()) break;
      tables_.height.push_back(std::exp(-0.5 * widths * widths));
      // The limit acts only between bumps so narrow that all of them are nil there.
      tables_.farther.push_back(std::exp(std::clamp(widths * gap, -600.0, 600.0)));
      tables_.nearer.push_back(1 / tables_.farther.back());
    }
  }
  tables_.starts.push_back(at);
}

void BumpGrid::add_squares(std::span<const double> weights, double sign, std::span<double> totals) const {
  HWY_DYNAMIC_DISPATCH(add_bump_squares)(tables_, weights, sign, totals.data());
}

}  // namespace leadline::planner
#endif
