#pragma once

#include <algorithm>
#include <vector>

namespace leadline::sensors {

/// Turns a median absolute deviation into the standard deviation of normal noise.
inline constexpr double kMadToSd = 1.4826;

/// Of one value or more. The upper of the middle two, so always one of the values.
inline double upper_median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace leadline::sensors
