#pragma once

#include <span>

#include "planner/calibration/auto/mixture.hpp"
#include "planner/calibration/options.hpp"
#include "planner/calibration/placement.hpp"

namespace leadline::planner::curve {

/// The prior for one more camera of a type: the curve that its siblings share, how far each departs from that curve,
/// and their noise. Without siblings that measured inside the range, the general prior.
Prior prior_from_siblings(const CalibrationOptions& options, std::span<const Sibling> siblings);

/// Whether the camera that `population` and `sketch` describe is an odd one of its type.
bool departs_from_type(const Population& population, const Sketch& sketch);

}  // namespace leadline::planner::curve
