#include "planner/calibration/correction.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

namespace leadline::planner {

CorrectionTable invert_curve(const ErrorModel& model, const ReadingNoise& reading_noise, DistanceSpan span) {
  constexpr std::size_t kRows = 513;
  const std::vector<double> distances = evenly_spaced(span.min_mm, span.max_mm, kRows);
  const std::vector<ErrorEstimate> estimates = model.predict(distances);

  // A small step down in the error gives a few distances the same reading. The nearest of them stands for all.
  std::vector<double> readings;
  for (std::size_t i = 0; i < kRows; ++i) {
    const double reading = distances[i] + estimates[i].error_mm;
    readings.push_back(i == 0 ? reading : std::max(reading, readings.back()));
    if (readings.back() - reading > 0.05 * (span.max_mm - span.min_mm) || (i + 1 == kRows && reading <= readings[0])) {
      throw std::invalid_argument(fmt::format(
          "The reading does not rise with distance near {:.0f} mm, so it cannot be corrected: check the placements "
          "there.",
          distances[i]));
    }
  }

  CorrectionTable table;
  table.reading_mm = evenly_spaced(std::max(readings.front(), 0.0), readings.back(), kRows);
  for (const double reading : table.reading_mm) {
    const std::size_t above = std::lower_bound(readings.begin() + 1, readings.end() - 1, reading) - readings.begin();
    const double rise = readings[above] - readings[above - 1];
    const double distance =
        std::lerp(distances[above - 1], distances[above], rise > 0 ? (reading - readings[above - 1]) / rise : 0);
    // An error in the reading becomes one in the distance through the slope, taken widely enough to ignore a step.
    const std::size_t near = above - std::min<std::size_t>(above, 16);
    const std::size_t far = std::min(above + 16, kRows - 1);
    const double slope = std::max((readings[far] - readings[near]) / (distances[far] - distances[near]), 1e-3);
    const ErrorEstimate& estimate = estimates[above];
    const double averaged_out = reading_noise.variance(distance) - reading_noise.typical_variance(distance);
    table.corrected_mm.push_back(distance);
    table.epistemic_mm.push_back(estimate.epistemic_mm / slope);
    table.aleatoric_mm.push_back(std::sqrt(estimate.aleatoric_mm * estimate.aleatoric_mm + averaged_out) / slope);
  }
  return table;
}

}  // namespace leadline::planner
