#pragma once

#include <cstddef>

namespace leadline::planner {

/// A share of trials, such as accuracy or coverage, with its 95% Wilson interval.
struct Proportion {
  std::size_t trials = 0;
  double value = 0;
  double lower = 0;
  double upper = 1;
};

/// Standard errors to each side of a 95% interval.
inline constexpr double kZ95 = 1.959963984540054;

/// The true share that lies `z` of its own standard errors above the observed one, or below for a negative `z`.
double wilson_bound(double share, double trials, double z);

/// With no trials, the value is 0 and the interval is all of 0 to 1.
Proportion proportion(std::size_t successes, std::size_t trials);

}  // namespace leadline::planner
