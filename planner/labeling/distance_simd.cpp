#include <algorithm>
#include <limits>
#include <vector>

#include "planner/labeling/distance.hpp"
#include "planner/numeric/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "planner/labeling/distance_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leadline::planner::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Sums squared differences. A matrix product would be faster, but its rounding cannot tell a copy from a neighbour.
void find_nearest(Rows rows, Rows others, Copies copies, float* nearest) {
  using Floats = hn::CappedTag<float, 16>;
  constexpr std::size_t kLanes = hn::MaxLanes(Floats());
  constexpr std::size_t kVectors = 4;
  constexpr std::size_t kTile = kVectors * kLanes;
  const Floats d;
  const auto infinity = hn::Set(d, std::numeric_limits<float>::infinity());
  const auto ignored = hn::Set(d, copies == Copies::kIgnore ? 0.0F : -1.0F);

  std::vector<float> columns(rows.width * kTile);
  for (std::size_t first = 0; first < rows.count; first += kTile) {
    const std::size_t used = std::min(kTile, rows.count - first);
    for (std::size_t row = 0; row < used; ++row) {
      for (std::size_t k = 0; k < rows.width; ++k) columns[k * kTile + row] = rows[first + row][k];
    }
    hn::Vec<Floats> best[kVectors] = {infinity, infinity, infinity, infinity};
    for (std::size_t other = 0; other < others.count; ++other) {
      hn::Vec<Floats> sums[kVectors] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
      for (std::size_t k = 0; k < rows.width; ++k) {
#pragma GCC unroll 4
        for (std::size_t v = 0; v < kVectors; ++v) {
          const auto gap = hn::Sub(hn::LoadU(d, &columns[k * kTile + v * kLanes]), hn::Set(d, others[other][k]));
          sums[v] = hn::MulAdd(gap, gap, sums[v]);
        }
      }
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        best[v] = hn::Min(best[v], hn::IfThenElse(hn::Eq(sums[v], ignored), infinity, sums[v]));
      }
    }
    float result[kTile];
    for (std::size_t v = 0; v < kVectors; ++v) hn::StoreU(best[v], d, result + v * kLanes);
    std::copy_n(result, used, nearest + first);
  }
}

}  // namespace leadline::planner::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leadline::planner {

HWY_EXPORT(find_nearest);

std::vector<float> nearest_squared(Rows rows, Rows others, Copies copies) {
  // A task takes some eight million differences, which repays starting a thread.
  const std::size_t block = 64 * (1 + 131072 / (1 + others.count * others.width));
  std::vector<float> nearest(rows.count);
  parallel_for((rows.count + block - 1) / block, [&](std::size_t task) {
    const std::size_t first = task * block;
    const Rows part = rows.slice(first, std::min(block, rows.count - first));
    HWY_DYNAMIC_DISPATCH(find_nearest)(part, others, copies, &nearest[first]);
  });
  return nearest;
}

}  // namespace leadline::planner
#endif
