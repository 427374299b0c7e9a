#pragma once

#include <optional>
#include <string>

#include "orchestrator/api/status.hpp"
#include "orchestrator/studies/calibration/curve_fit.hpp"

namespace leadline {

/// What a calibration says of its camera, if it ends now.
struct Judgement {
  std::optional<api::Verdict> verdict;  ///< Absent without a tolerance, unless the camera does not work.
  std::string reason;                   ///< Why it is no pass, and what would settle it.
  std::optional<api::Coverage> covers;
};

Judgement judge(CurveFit& fit);

/// Why the calibration needs no more placements, if it needs none.
std::optional<std::string> ending_of(CurveFit& fit);

}  // namespace leadline
