#pragma once

#include <vector>

namespace leadline::planner {

/// Maps a reading to the true distance. The readings rise in even steps, and their ends are the valid range.
struct CorrectionTable {
  std::vector<double> reading_mm;
  std::vector<double> corrected_mm;
  /// Standard deviations of the corrected distance. A filter's variance is the sum of their squares.
  std::vector<double> epistemic_mm;
  std::vector<double> aleatoric_mm;
};

}  // namespace leadline::planner
