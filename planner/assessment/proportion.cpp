#include "planner/assessment/proportion.hpp"

#include <algorithm>
#include <cmath>

namespace leadline::planner {

Proportion proportion(std::size_t successes, std::size_t trials) {
  if (trials == 0) return {};
  constexpr double kZ = 1.959963984540054;
  const auto n = static_cast<double>(trials);
  const double share = static_cast<double>(successes) / n;
  const double centre = (n * share + kZ * kZ / 2) / (n + kZ * kZ);
  const double half_width = kZ * std::sqrt(n * share * (1 - share) + kZ * kZ / 4) / (n + kZ * kZ);
  return {trials, share, std::clamp(centre - half_width, 0.0, share), std::clamp(centre + half_width, share, 1.0)};
}

}  // namespace leadline::planner
