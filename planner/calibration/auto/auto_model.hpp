#pragma once

#include "planner/calibration/model.hpp"

namespace leadline::planner {

/// An average over Gaussian processes that learns the curve's kind and scale, the noise, and which placements are
/// gross errors. docs/calibration-model.md explains it.
std::unique_ptr<ErrorModel> make_auto_model(const CalibrationOptions& options, std::span<const Sibling> siblings);

}  // namespace leadline::planner
