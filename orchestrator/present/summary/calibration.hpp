#pragma once

#include "orchestrator/present/chart/chart.hpp"
#include "orchestrator/api/distance.hpp"
#include "orchestrator/api/json.hpp"
#include "orchestrator/present/summary/content.hpp"

// `details` is the reply of GET studies/NAME/details. Distances are shown in `unit`, and errors in millimetres.
namespace leadline::summary {

/// The learnt error with both bands, the tolerance, the placements and the next pick.
chart::Chart curve_chart(const Json& details, const LengthUnit& unit);

/// The same about the curve: the error that correction leaves.
chart::Chart corrected_chart(const Json& details, const LengthUnit& unit);

/// What the rule makes of each distance.
chart::Chart score_chart(const Json& details, const LengthUnit& unit);

/// This curve and that of the camera's last calibration, which `details` must hold.
chart::Chart change_chart(const Json& details, const LengthUnit& unit);

/// Each of the curve's lists of numbers, at one distance. Empty where there is no curve.
Json curve_at(const Json& details, double distance_mm);

Outcome calibration_outcome(const Json& details);

/// The error before and after correction, and the placements that it took.
std::vector<Fact> calibration_figures(const Json& details);

/// A sentence for each thing that the operator should know of: an odd unit, drift, a tolerance out of reach.
std::vector<std::string> calibration_warnings(const Json& details);

}  // namespace leadline::summary
