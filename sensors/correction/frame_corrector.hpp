#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sensors/correction/correction.hpp"
#include "sensors/frame/depth_frame.hpp"

namespace leadline::sensors {

/// What became of a frame's pixels.
struct PixelTally {
  std::size_t corrected = 0;
  std::size_t outside = 0;  ///< Left as they were, since they lie outside the calibrated range.
  std::size_t holes = 0;
};

/// Applies one correction to frames of one unit. Build it once; any number of threads may then use it.
class FrameCorrector {
 public:
  /// `unit_mm` is what a pixel value of 1 stands for: 1000 for frames in metres.
  FrameCorrector(Correction correction, double unit_mm);

  /// In place. Holes stay holes, and readings outside the calibrated range stay as they are. Refuses a frame of
  /// another unit and, unless `any_size`, one of another size than the correction was measured with.
  PixelTally correct(DepthFrame& frame, bool any_size = false) const;

  /// The same on a driver's own buffer, with no check of size or unit.
  PixelTally correct(std::span<std::uint16_t> pixels) const;
  PixelTally correct(std::span<float> pixels) const;
  PixelTally correct(std::span<double> pixels) const;

  /// The standard deviation that each pixel of an uncorrected frame will have once corrected, in the frame's type and
  /// unit; 16-bit counts are rounded up. Zero where the pixel will not be corrected.
  DepthFrame standard_deviation(const DepthFrame& frame) const;

 private:
  template <class T>
  PixelTally correct_reals(std::span<T> pixels) const;

  Correction correction_;
  double unit_mm_;
  Counts corrected_counts_;  ///< By count. Those from `first_count_` to `last_count_` are in range.
  Counts sd_counts_;
  std::uint16_t first_count_ = 65535;
  std::uint16_t last_count_ = 0;
  std::vector<float> shifts_;  ///< Corrected less read, at even steps over the range, in the frame's unit.
};

}  // namespace leadline::sensors
