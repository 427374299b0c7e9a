#pragma once

#include <optional>
#include <span>
#include <string>

#include "orchestrator/api/json.hpp"
#include "orchestrator/tools/simulation/results.hpp"

namespace leadline::simulation {

/// A mean over seeds, with Student's 95% interval. One seed gives no interval, and its ends are NaN.
struct Estimate {
  double mean = 0;
  double lower = 0;
  double upper = 0;
};

Estimate estimate(std::span<const double> values);

/// `metric` of `arm` less that of `other`, seed by seed, if they have a seed in common.
std::optional<Estimate> paired_difference(const Arm& arm, const Arm& other, const std::string& metric);

/// Means, intervals, curves and the cost of reaching the target for each arm, as the object `rules` of the output.
Json compare_arms(const Results& results);

}  // namespace leadline::simulation
