#pragma once

#include <string_view>
#include <vector>

#include "planner/calibration/situation.hpp"

namespace leadline::planner {

/// The values of `planner.rule`.
std::vector<std::string_view> distance_rule_names();

/// The study's rule at each candidate, less in proportion to the time that moving there adds. Minus infinity where
/// the candidate cannot be reached.
std::vector<double> score_distances(const Situation& situation);

}  // namespace leadline::planner
