#pragma once

#include <cstddef>
#include <optional>

#include "planner/calibration/situation.hpp"

namespace leadline::planner {

/// How close the corrected distance is to the truth, over all of some spans at once. The noise of a reading is apart.
struct Accuracy {
  double probability = 0;   ///< That it is within tolerance.
  double supported_mm = 0;  ///< About the tightest tolerance in mm that the placements so far support.
};

/// All zero for no spans.
Accuracy accuracy_over(const Situation& situation, const DistanceSpans& spans);

/// Whether the tolerance holds surely enough to stop learning, wherever the study can still measure.
bool tolerance_met(const Situation& situation);

/// How a study stands against its tolerance, wherever it can still measure.
struct ToleranceOutlook {
  double probability = 0;  ///< As in `Accuracy`.
  bool met = false;
  /// About how many placements remain, checks included. Empty when out of reach, or too early to say.
  std::optional<std::size_t> remaining;
  bool out_of_reach = false;  ///< The noise is too high for the budget, or without one for any sensible number.
  double supported_mm = 0;    ///< As in `Accuracy`.
};

/// Plans the rest of the study. `remaining` leaves out the checks, and needing well over `room` is out of reach.
ToleranceOutlook plan_to_tolerance(const Situation& situation, std::size_t room);

}  // namespace leadline::planner
