#pragma once

#include <cmath>

#include "sensors/correction/frame_corrector.hpp"
#include "sensors/frame/render.hpp"

namespace leadline::test {

/// A small stereo camera that reads 33 mm long at 2.5 m.
inline sensors::CameraModel bent_camera(double unit_mm) {
  return {.width = 160,
          .height = 120,
          .unit_mm = unit_mm,
          .error_mm = [](double mm) { return -3 + 2e-3 * mm + 5e-6 * mm * mm; },
          .pixel_noise_mm = [](double mm) { return 0.5 + 1e-6 * mm * mm; }};
}

/// How a correction does on fresh frames of a wall at 0.6 to 2.4 m.
struct FreshFrames {
  FreshFrames(const sensors::CameraModel& camera, const sensors::Correction& correction) {
    const sensors::FrameCorrector corrector(correction, camera.unit_mm);
    double squares = 0, pixels = 0;
    for (int distance_mm = 600; distance_mm <= 2400; distance_mm += 100) {
      sensors::DepthFrame frame = render(camera, {.distance_mm = 1.0 * distance_mm, .side_mm = 1e5}, distance_mm);
      const sensors::DepthFrame sd = corrector.standard_deviation(frame);
      const double corrected = static_cast<double>(corrector.correct(frame).corrected);
      double bias_mm = 0;
      for (int index = 0; index < frame.width * frame.height; ++index) {
        const int x = index % frame.width, y = index / frame.width;
        if (frame.depth_mm(x, y) == 0) continue;
        const double error_mm = frame.depth_mm(x, y) - distance_mm;
        bias_mm += error_mm / corrected;
        squares += std::pow(error_mm / sd.depth_mm(x, y), 2);
        ++pixels;
      }
      const double stated_mm2 = correction.correct(distance_mm + camera.error_mm(distance_mm)).value().variance_mm2;
      worst_bias_mm = std::max(worst_bias_mm, std::abs(bias_mm));
      worst_bias_sds = std::max(worst_bias_sds, std::abs(bias_mm) / std::sqrt(stated_mm2));
    }
    pixel_rms_sds = std::sqrt(squares / pixels);
  }

  double worst_bias_mm = 0;   ///< Of a frame's mean.
  double worst_bias_sds = 0;  ///< The same, in the correction's own standard deviations.
  double pixel_rms_sds = 0;   ///< Near 1 when the standard-deviation image is true.
};

}  // namespace leadline::test
