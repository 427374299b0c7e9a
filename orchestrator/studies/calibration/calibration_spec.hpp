#pragma once

#include <vector>

#include "orchestrator/studies/capture/camera.hpp"
#include "orchestrator/api/json.hpp"
#include "planner/calibration/options.hpp"
#include "planner/calibration/rules.hpp"

namespace leadline {

/// Ten kilometres. A slip of the unit must still fit, since it is stored as a suspect sample.
inline constexpr double kMaxDistanceMm = 1e7;

/// A calibration's study file, checked.
struct CalibrationSpec {
  planner::CalibrationOptions planner;
  CameraSpec camera;
  std::vector<planner::DistanceSpan> unreachable;
};

/// Throws std::invalid_argument, naming the key.
CalibrationSpec parse_calibration_spec(const Json& study);

}  // namespace leadline
