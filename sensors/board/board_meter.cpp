#include "sensors/board/board_meter.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sensors/board/median.hpp"

namespace leadline::sensors {
namespace {

/// Halves the middle two of an even number, so that two frames count alike.
double middle_of(std::vector<double> values) {
  const double upper = upper_median(values);
  for (double& value : values) value = -value;
  return (upper - upper_median(values)) / 2;
}

/// The standard deviation of one reading, from its steps, which a steady movement does not widen.
double jitter_of(const std::vector<double>& readings) {
  if (readings.size() < 4) return 0;
  std::vector<double> steps;
  for (std::size_t index = 1; index < readings.size(); ++index) steps.push_back(readings[index] - readings[index - 1]);
  const double usual = middle_of(steps);
  for (double& step : steps) step = std::abs(step - usual);
  return kMadToSd * middle_of(steps) / std::sqrt(2);
}

void measure_motion(BoardMeasurement& measurement) {
  const std::vector<double>& readings = measurement.readings_mm;
  const std::ptrdiff_t count = std::ssize(readings), parts = std::min<std::ptrdiff_t>(3, count);
  std::vector<double> levels;
  for (std::ptrdiff_t part = 0; part < parts; ++part) {
    levels.push_back(
        middle_of({readings.begin() + part * count / parts, readings.begin() + (part + 1) * count / parts}));
  }
  measurement.motion_mm = std::ranges::max(levels) - std::ranges::min(levels);
  // Three medians of pure jitter seldom span six standard errors of a mean.
  measurement.motion_by_chance_mm = 6 * jitter_of(readings) * std::sqrt(static_cast<double>(parts) / count);
}

}  // namespace

std::optional<Board> BoardMeter::add(const DepthFrame& frame) {
  ++frames_;
  try {
    boards_.push_back(find_board(frame, aim_));
  } catch (const CaptureRefused& refusal) {
    refusal_ = refusal.what();
    return std::nullopt;
  }
  update_probes(frame, boards_.back());
  return boards_.back();
}

void BoardMeter::update_probes(const DepthFrame& frame, const Board& board) {
  if (probes_.empty()) {
    const Region& region = board.measured;
    const int step = 1 + std::max(region.width, region.height) / 64;
    for (int y = region.y; y < region.y + region.height; y += step) {
      for (int x = region.x; x < region.x + region.width; x += step) probes_.push_back({x, y});
    }
  }
  for (Probe& probe : probes_) {
    if (probe.x >= frame.width || probe.y >= frame.height) continue;
    const double z_mm = frame.depth_mm(probe.x, probe.y);
    if (std::abs(z_mm * board.surface.plane.inverse_depth(probe.x, probe.y) - 1) > board.surface.tolerance) continue;
    const double surprise = z_mm - probe.mean_mm;
    probe.mean_mm += surprise / ++probe.count;
    probe.squares_mm2 += surprise * (z_mm - probe.mean_mm);
  }
}

BoardMeasurement BoardMeter::result() const {
  if (boards_.empty()) throw CaptureRefused(refusal_);
  BoardMeasurement measurement{.board = boards_.back(), .frames = frames_};
  for (const auto figure : {&Board::reading_mm, &Board::tilt_deg, &Board::fill_rate, &Board::plane_rms_mm}) {
    std::vector<double> values;
    values.reserve(boards_.size());
    for (const Board& board : boards_) values.push_back(board.*figure);
    measurement.board.*figure = middle_of(values);
    if (figure == &Board::reading_mm) measurement.readings_mm = values;
  }
  double squares_mm2 = 0, freedom = 0;
  for (const Probe& probe : probes_) {
    squares_mm2 += probe.squares_mm2;
    freedom += std::max(probe.count - 1, 0.0);
  }
  if (freedom > 0) measurement.pixel_noise_mm = std::sqrt(squares_mm2 / freedom);
  measure_motion(measurement);
  return measurement;
}

std::string objection(const BoardMeasurement& measurement, const BoardLimits& limits) {
  const Board& board = measurement.board;
  if (5 * measurement.readings_mm.size() < 4 * measurement.frames) {
    return fmt::format("The board showed in only {} of {} frames; keep the view clear during the capture.",
                       measurement.readings_mm.size(), measurement.frames);
  }
  if (measurement.motion_mm > measurement.motion_by_chance_mm + limits.max_motion_percent / 100 * board.reading_mm) {
    return fmt::format("The reading moved by {:.1f} mm during the capture; let the board and camera come to rest.",
                       measurement.motion_mm);
  }
  if (board.fill_rate < limits.min_fill_rate) {
    return fmt::format(
        "Only {:.0f}% of the board has depth, and {:.0f}% is needed; use a matt board, shade it from sunlight, or move "
        "it farther from the camera's nearest range.",
        100 * board.fill_rate, 100 * limits.min_fill_rate);
  }
  if (board.tilt_deg > limits.max_tilt_deg) {
    return fmt::format("The board is tilted by {:.0f}°, and the limit is {:.0f}°; turn it to face the camera.",
                       board.tilt_deg, limits.max_tilt_deg);
  }
  return {};
}

}  // namespace leadline::sensors
