#pragma once

#include <vector>

#include "planner/calibration/model.hpp"
#include "planner/calibration/reading_noise.hpp"

namespace leadline::planner {

/// Maps a reading to the true distance. The readings rise in even steps, and their ends are the valid range.
struct CorrectionTable {
  std::vector<double> reading_mm;
  std::vector<double> corrected_mm;
  /// Standard deviations of the corrected distance. A filter's variance is the sum of their squares.
  std::vector<double> epistemic_mm;
  std::vector<double> aleatoric_mm;  ///< Of a single reading.
};

/// `measured`, and as far past an end of the range as the pixels of a flat wall at that end reach, through noise and a
/// slight tilt. Outside the range it stops where the reading ceases to rise.
DistanceSpan correctable_span(const ErrorModel& model, const ReadingNoise& reading_noise, DistanceSpan measured,
                              const CalibrationOptions& options);

/// Inverts distance + error over `span`. Throws std::invalid_argument if the reading does not rise with distance.
CorrectionTable invert_curve(const ErrorModel& model, const ReadingNoise& reading_noise, DistanceSpan span);

}  // namespace leadline::planner
