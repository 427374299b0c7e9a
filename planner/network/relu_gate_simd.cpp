#include "planner/network/relu_gate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "planner/network/relu_gate_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leadline::planner::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Does as many whole vectors of columns as fit from `column` on, and returns the first column left.
template <class D>
std::size_t gate_columns(D d, std::size_t column, std::span<const float> activations, float gain,
                         std::span<float> slopes, std::span<float> column_sums) {
  for (; column + hn::Lanes(d) <= column_sums.size(); column += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    for (std::size_t at = column; at < slopes.size(); at += column_sums.size()) {
      const auto active = hn::Gt(hn::LoadU(d, &activations[at]), hn::Zero(d));
      const auto slope = hn::IfThenElseZero(active, hn::Mul(hn::LoadU(d, &slopes[at]), hn::Set(d, gain)));
      hn::StoreU(slope, d, &slopes[at]);
      sum = hn::Add(sum, slope);
    }
    hn::StoreU(sum, d, &column_sums[column]);
  }
  return column;
}

void gate(std::span<const float> activations, float gain, std::span<float> slopes, std::span<float> column_sums) {
  const std::size_t left = gate_columns(hn::ScalableTag<float>(), 0, activations, gain, slopes, column_sums);
  gate_columns(hn::CappedTag<float, 1>(), left, activations, gain, slopes, column_sums);
}

}  // namespace leadline::planner::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leadline::planner {

HWY_EXPORT(gate);

void relu_gate(std::span<const float> activations, float gain, std::span<float> slopes, std::span<float> column_sums) {
  HWY_DYNAMIC_DISPATCH(gate)(activations, gain, slopes, column_sums);
}

}  // namespace leadline::planner
#endif
