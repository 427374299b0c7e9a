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

/// With no trials, the value is 0 and the interval is all of 0 to 1.
Proportion proportion(std::size_t successes, std::size_t trials);

}  // namespace leadline::planner
