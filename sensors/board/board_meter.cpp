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
  levels.reserve(parts);
  for (std::ptrdiff_t part = 0; part < parts; ++part) {
    levels.push_back(
        middle_of({readings.begin() + part * count / parts, readings.begin() + (part + 1) * count / parts}));
  }
  measurement.motion_mm = std::ranges::max(levels) - std::ranges::min(levels);
  // Three medians of pure jitter seldom span six standard errors of a mean.
  constexpr double kWorstJitter = 0.005;  // Of the reading. More than this is a board that shakes.
  const double jitter_mm = std::min(jitter_of(readings), kWorstJitter * measurement.board.reading_mm);
  measurement.motion_by_chance_mm = 6 * jitter_mm * std::sqrt(static_cast<double>(parts) / static_cast<double>(count));
}

std::vector<float> probe(const DepthFrame& frame, const Board& board) {
  const Region& region = board.measured;
  const int step = 1 + std::max(region.width, region.height) / 40;
  std::vector<float> depths;
  for (int y = region.y; y < region.y + region.height; y += step) {
    for (int x = region.x; x < region.x + region.width; x += step) {
      const DepthPoint point{static_cast<float>(x), static_cast<float>(y), static_cast<float>(frame.depth_mm(x, y))};
      depths.push_back(board.surface.holds(point) ? point.z_mm : 0);
    }
  }
  return depths;
}

}  // namespace

void BoardMeter::add(const DepthFrame& frame) {
  ++frames_;
  try {
    const Board board = find_board(frame, aim_);
    sightings_.push_back({board, probe(frame, board)});
  } catch (const CaptureRefused& refusal) {
    refusal_ = refusal.what();
  }
}

void BoardMeter::add(const BoardMeter& later) {
  frames_ += later.frames_;
  sightings_.insert(sightings_.end(), later.sightings_.begin(), later.sightings_.end());
}

std::optional<double> BoardMeter::pixel_noise_mm() const {
  struct Sums {
    double count = 0, mean_mm = 0;
  };
  std::vector<Sums> pixels(sightings_.front().probes_mm.size());
  double squares_mm2 = 0, freedom = 0;
  for (const auto& [board, probes_mm] : sightings_) {
    if (board.measured != sightings_.front().board.measured) return std::nullopt;
    for (std::size_t index = 0; index < pixels.size(); ++index) {
      if (probes_mm[index] == 0) continue;
      auto& [count, mean_mm] = pixels[index];
      const double surprise_mm = probes_mm[index] - mean_mm;
      freedom += count > 0 ? 1 : 0;
      mean_mm += surprise_mm / ++count;
      squares_mm2 += surprise_mm * (probes_mm[index] - mean_mm);
    }
  }
  return freedom > 0 ? std::optional(std::sqrt(squares_mm2 / freedom)) : std::nullopt;
}

BoardMeasurement BoardMeter::result() const {
  if (sightings_.empty()) throw CaptureRefused(refusal_);
  BoardMeasurement measurement{.board = sightings_.back().board, .frames = frames_, .pixel_noise_mm = pixel_noise_mm()};
  for (const auto figure : {&Board::reading_mm, &Board::tilt_deg, &Board::fill_rate, &Board::plane_rms_mm}) {
    std::vector<double> values;
    values.reserve(sightings_.size());
    for (const Sighting& sighting : sightings_) values.push_back(sighting.board.*figure);
    measurement.board.*figure = middle_of(values);
    if (figure == &Board::reading_mm) measurement.readings_mm = values;
  }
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
