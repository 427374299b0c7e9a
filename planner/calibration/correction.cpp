#include "planner/calibration/correction.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

namespace leadline::planner {
namespace {

/// How far a wall's pixels lie from its middle.
struct WallOptions {
  double tilt = 0.1;          ///< A share of the distance: 5° off square, at the edge of a view 90° wide.
  double pixel_noise = 0.02;  ///< A share of the range's width, since a placement's noise is far below one pixel's.
  double deviations = 5;      ///< Of one reading's noise: a frame has a million pixels.
};
constexpr WallOptions kWall;

}  // namespace

DistanceSpan correctable_span(const ErrorModel& model, const ReadingNoise& reading_noise, DistanceSpan measured,
                              const CalibrationOptions& options) {
  // From an end of the range in `direction`, given where the measured span ends on that side.
  const auto reach = [&](double end_mm, double measured_mm, double direction) {
    if (direction * (end_mm - measured_mm) > 0) return measured_mm;
    const double noise_mm =
        std::hypot(model.predict({&end_mm, 1})[0].aleatoric_mm, std::sqrt(reading_noise.variance(end_mm)));
    const double wall_mm = kWall.tilt * end_mm + kWall.pixel_noise * options.width_mm() + kWall.deviations * noise_mm;
    const double last_mm = std::max(end_mm + direction * std::max(wall_mm, direction * (measured_mm - end_mm)), 0.0);
    const std::vector<double> distances = evenly_spaced(end_mm, last_mm, kCurveNodes);
    const std::vector<ErrorEstimate> curve = model.predict(distances);
    std::size_t i = 0;
    const auto rises = [&] {
      const double slope = 1 + (curve[i + 1].error_mm - curve[i].error_mm) / (distances[i + 1] - distances[i]);
      return slope >= 1 / options.response.widest_scale;
    };
    while (i + 1 < distances.size() && rises()) ++i;
    return distances[i];
  };
  // Placements that all lie outside the range have nothing to do with its ends.
  if (measured.max_mm <= options.min_mm || measured.min_mm >= options.max_mm) return measured;
  return {reach(options.min_mm, measured.min_mm, -1), reach(options.max_mm, measured.max_mm, 1)};
}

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
