#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "planner/numeric/random.hpp"
#include "sensors/frame/depth_frame.hpp"

namespace leadline::test {

/// A board before a wall, as a stereo camera sees it: with noise and holes that come in blotches, and depths in steps.
/// Sizes across the image are in pixels.
struct StereoScene {
  int width = 640;
  int height = 200;
  double distance_mm = 3000;  ///< Of the board's plane, on the axis.
  double board_width = 64;
  double board_height = 44;
  double off_axis = 0;  ///< Of the board's middle, to the right.
  double turn_deg = 0;  ///< About the axis.
  double tilt_deg = 0;
  double gap_mm = 100;  ///< From the board's farthest point to the wall.
  double noise_mm = 30;
  double blotch = 6;
  double pattern_mm = 0;  ///< Blotches three times as wide, which stay in every frame.
  std::uint64_t pattern_seed = 0;
  double step_mm = 1;
  double bulge_mm = 0;  ///< How much nearer the lens makes the image's middle look, over a tenth of its width.

  sensors::DepthFrame render(std::uint64_t seed) const {
    constexpr double kRadians = std::numbers::pi / 180;
    const sensors::Intrinsics lens = sensors::centred_intrinsics(width, height, 87);
    planner::Random random(seed), fixed(~pattern_seed);
    const Blotches noise(*this, blotch, random), holes(*this, blotch, random), pattern(*this, 3 * blotch, fixed);
    const double slope = std::tan(tilt_deg * kRadians) / lens.fx, cos = std::cos(turn_deg * kRadians),
                 sin = std::sin(turn_deg * kRadians);
    const double reach = std::abs(off_axis) + std::hypot(board_width, board_height) / 2;
    const double wall_mm = distance_mm / (1 - std::abs(slope) * std::min(reach, 1.0 * width)) + gap_mm;
    sensors::Counts counts(static_cast<std::size_t>(width) * height);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const double u = x - lens.cx, v = y - lens.cy;
        if (std::abs(u) > width / 8.0 || std::abs(v) > width / 8.0 || holes.at(x, y) > 1.6)
          continue;  // Only the middle is read.
        const bool on_board = std::abs((u - off_axis) * cos + v * sin) < board_width / 2 &&
                              std::abs(v * cos - (u - off_axis) * sin) < board_height / 2;
        const double bend_mm = bulge_mm * (1 - std::exp(-(u * u + v * v) / (0.01 * width * width)));
        const double z_mm = (on_board ? distance_mm / (1 - slope * u) : wall_mm) + bend_mm +
                            pattern_mm * pattern.at(x, y) + noise_mm * noise.at(x, y);
        counts[y * width + x] = static_cast<std::uint16_t>(std::lround(step_mm * std::round(z_mm / step_mm)));
      }
    }
    return {width, height, std::move(counts), 1, lens};
  }

 private:
  /// Smooth noise of variance 1 on average.
  struct Blotches {
    Blotches(const StereoScene& scene, double size, planner::Random& random)
        : size(size),
          left(0.375 * scene.width - 1 - size * random.uniform()),
          top(scene.height / 2.0 - scene.width / 8.0 - 1 - size * random.uniform()),
          columns(static_cast<int>((scene.width / 4.0 + 2) / size) + 3),
          knots(columns * columns) {
      for (double& knot : knots) knot = 1.5 * random.normal();
    }

    double at(int x, int y) const {
      const double u = (x - left) / size, v = (y - top) / size, right = u - std::floor(u), down = v - std::floor(v);
      const double* knot = &knots[static_cast<int>(v) * columns + static_cast<int>(u)];
      return (1 - down) * (knot[0] + right * (knot[1] - knot[0])) +
             down * (knot[columns] + right * (knot[columns + 1] - knot[columns]));
    }

    double size, left, top;
    int columns;
    std::vector<double> knots;
  };
};

}  // namespace leadline::test
