#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sensors/board/board.hpp"

namespace leadline::sensors {

/// The board over the frames of one placement.
struct BoardMeasurement {
  Board board;                      ///< Its figures are medians over the frames, and its outline the last frame's.
  std::vector<double> readings_mm;  ///< One for each frame that showed the board.
  std::size_t frames = 0;
  /// How much one pixel varies from frame to frame. Needs two frames.
  std::optional<double> pixel_noise_mm;
  double motion_mm = 0;            ///< How far the reading wandered between the capture's start, middle and end.
  double motion_by_chance_mm = 0;  ///< How much of that the frames' own jitter can explain.
};

/// Measures a placement frame by frame, keeping none of them.
class BoardMeter {
 public:
  explicit BoardMeter(const Aim& aim = {}) : aim_(aim) {}

  void add(const DepthFrame& frame);
  /// Adds the frames that another meter has seen.
  void add(const BoardMeter& later);

  std::size_t frames() const { return frames_; }

  /// Throws CaptureRefused, with the cause, unless some frame showed a board.
  BoardMeasurement result() const;

 private:
  struct Sighting {
    Board board;
    std::vector<float> probes_mm;  ///< On a grid over `board.measured`. Zero off the board.
  };

  std::optional<double> pixel_noise_mm() const;

  Aim aim_;
  std::size_t frames_ = 0;
  std::string refusal_ = "There are no frames to measure.";
  std::vector<Sighting> sightings_;
};

/// What a capture must meet.
struct BoardLimits {
  double min_fill_rate = 0.5;
  double max_tilt_deg = 20;
  double max_motion_percent = 0.3;  ///< Of the reading, beyond what chance explains.
};

/// Why the measurement should not be used, and what to do about it. Empty when it is sound.
std::string objection(const BoardMeasurement& measurement, const BoardLimits& limits = {});

}  // namespace leadline::sensors
