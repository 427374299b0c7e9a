#include <algorithm>
#include <array>

#include "planner/numeric/elementwise.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "planner/numeric/elementwise_simd.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each instruction set.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leadline::planner::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

enum class Function { kExp, kLog };

template <Function kFunction, class T>
void map_in_place(std::span<T> values) {
  const hn::CappedTag<T, 16> d;
  std::array<T, 16> tail;
  tail.fill(1);
  const std::size_t whole = values.size() - values.size() % hn::Lanes(d);
  std::copy(values.begin() + whole, values.end(), tail.begin());
  for (std::size_t first = 0; first < values.size(); first += hn::Lanes(d)) {
    T* at = first < whole ? &values[first] : tail.data();
    if constexpr (kFunction == Function::kExp) {
      hn::StoreU(hn::Exp(d, hn::LoadU(d, at)), d, at);
    } else {
      hn::StoreU(hn::Log(d, hn::LoadU(d, at)), d, at);
    }
  }
  std::copy_n(tail.begin(), values.size() - whole, values.begin() + whole);
}

void exp_floats(std::span<float> values) { map_in_place<Function::kExp>(values); }
void exp_doubles(std::span<double> values) { map_in_place<Function::kExp>(values); }
void log_floats(std::span<float> values) { map_in_place<Function::kLog>(values); }
void log_doubles(std::span<double> values) { map_in_place<Function::kLog>(values); }

}  // namespace leadline::planner::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leadline::planner {

HWY_EXPORT(exp_floats);
HWY_EXPORT(exp_doubles);
HWY_EXPORT(log_floats);
HWY_EXPORT(log_doubles);

void exp_in_place(std::span<float> values) { HWY_DYNAMIC_DISPATCH(exp_floats)(values); }
void exp_in_place(std::span<double> values) { HWY_DYNAMIC_DISPATCH(exp_doubles)(values); }
void log_in_place(std::span<float> values) { HWY_DYNAMIC_DISPATCH(log_floats)(values); }
void log_in_place(std::span<double> values) { HWY_DYNAMIC_DISPATCH(log_doubles)(values); }

}  // namespace leadline::planner
#endif
