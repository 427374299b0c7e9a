#pragma once

#include <cmath>

namespace leadline::planner {

/// The chance that the textbook grasp holds. Its two errors are uniform on [-1, 1], where no model beats 82.8%.
inline double textbook_grasp_success(double lateral_offset, double approach_error) {
  return 1 / (1 + std::exp(6 * (lateral_offset * lateral_offset + approach_error * approach_error) - 3));
}

}  // namespace leadline::planner
