#include "planner/assessment/proportion.hpp"

#include <algorithm>
#include <cmath>

namespace leadline::planner {

double wilson_bound(double share, double trials, double z) {
  const double centre = trials * share + z * z / 2;
  const double bound = (centre + z * std::sqrt(trials * share * (1 - share) + z * z / 4)) / (trials + z * z);
  return z < 0 ? std::clamp(bound, 0.0, share) : std::clamp(bound, share, 1.0);
}

Proportion proportion(std::size_t successes, std::size_t trials) {
  if (trials == 0) return {};
  const auto n = static_cast<double>(trials);
  const double share = static_cast<double>(successes) / n;
  return {trials, share, wilson_bound(share, n, -kZ95), wilson_bound(share, n, kZ95)};
}

}  // namespace leadline::planner
