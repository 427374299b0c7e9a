#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "planner/calibration/rules.hpp"

namespace leadline::planner {

enum class ToleranceVerdict { kPass, kFail, kInconclusive };

/// How a study stands against its tolerance.
struct ToleranceOutlook {
  /// The probability that the systematic error left after correction is within tolerance at every distance.
  double probability = 0;
  bool met = false;
  /// About how many placements remain, checks included. Empty when out of reach, or too early to say.
  std::optional<std::size_t> remaining;
  bool out_of_reach = false;  ///< The noise is too high for the budget, or without one for any sensible number.
  /// About the tightest tolerance in mm that the placements so far support.
  double supported_mm = 0;
};

/// A check placement, against the curve as it was before learning from it.
struct CheckResult {
  std::size_t placement = 0;  ///< Its index.
  double true_mm = 0;
  double residual_mm = 0;
  double noise_mm = 0;  ///< The standard deviation that noise alone gives the residual.
  double tolerance_mm = 0;
  double probability_before = 0;  ///< That the curve was within tolerance, as the model then thought.
};

/// The probability that the curve is within tolerance at every distance in the range.
double within_tolerance(const Situation& situation);

/// Whether that probability is high enough to stop learning and begin the checks.
bool tolerance_met(const Situation& situation);

/// Plans the rest of the study. `remaining` leaves out the checks, and needing well over `room` is out of reach.
ToleranceOutlook plan_to_tolerance(const Situation& situation, std::size_t room);

/// A pass needs the model to be sure and the checks not to contradict it. A fail needs either to be sure of the
/// opposite. `checks` must not be empty.
ToleranceVerdict judge(double probability_within, std::span<const CheckResult> checks);

}  // namespace leadline::planner
