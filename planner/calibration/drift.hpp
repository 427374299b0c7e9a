#pragma once

#include <optional>
#include <span>
#include <vector>

#include "planner/calibration/situation.hpp"

namespace leadline::planner {

/// When each placement was made, counted in placements. All are zero while they form one sweep, in which drift cannot
/// be told from the curve.
std::vector<double> moments(std::span<const Placement> placements);

/// The early placement that a closing repeat returns to. Null if there is none to trust.
const Placement* placement_to_repeat(const Situation& situation);

/// The drift that the placements show over their order, if it is significant. Otherwise what the closing repeat showed,
/// if there was one.
std::optional<Drift> find_drift(const Situation& situation);

}  // namespace leadline::planner
