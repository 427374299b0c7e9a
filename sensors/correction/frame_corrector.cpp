#include "sensors/correction/frame_corrector.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/core.h>

#include "sensors/correction/lookup.hpp"

namespace leadline::sensors {
namespace {

constexpr int kShiftSteps = 8192;

}  // namespace

FrameCorrector::FrameCorrector(Correction correction, double unit_mm)
    : correction_(std::move(correction)), unit_mm_(unit_mm), corrected_counts_(65536), sd_counts_(65536) {
  correction_.check();
  if (!(unit_mm > 0 && std::isfinite(unit_mm))) throw std::invalid_argument("unit_mm must be above zero.");
  for (int count = 0; count < 65536; ++count) {
    corrected_counts_[count] = count;
    if (!is_depth(corrected_counts_[count])) continue;
    const auto pixel = correction_.correct_pixel(count * unit_mm);
    if (!pixel) continue;
    // Clamped, so that a depth never becomes a hole.
    corrected_counts_[count] = std::lround(std::clamp(pixel->corrected_mm / unit_mm, 1.0, 65534.0));
    const double rounding_variance = 1.0 / 12;
    const double sd = std::sqrt(pixel->variance_mm2 / (unit_mm * unit_mm) + rounding_variance);
    sd_counts_[count] = std::lround(std::min(std::ceil(sd), 65534.0));
    first_count_ = std::min<int>(first_count_, count);
    last_count_ = count;
  }
  for (int step = 0; step <= kShiftSteps + 1; ++step) {
    const double reading_mm = std::lerp(correction_.min_reading_mm(), correction_.max_reading_mm(),
                                        std::min(1.0, static_cast<double>(step) / kShiftSteps));
    shifts_.push_back(static_cast<float>((correction_.correct(reading_mm)->corrected_mm - reading_mm) / unit_mm));
  }
}

PixelTally FrameCorrector::correct(DepthFrame& frame, bool any_size) const {
  const CameraIdentity& camera = correction_.camera;
  if (frame.unit_mm != unit_mm_) {
    throw std::invalid_argument(fmt::format("The frame's unit is {} mm, not {} mm.", frame.unit_mm, unit_mm_));
  }
  if (!any_size && camera.width > 0 && (frame.width != camera.width || frame.height != camera.height)) {
    throw std::invalid_argument(fmt::format(
        "The frame is {} x {} and the correction was measured at {} x {}; calibrate at this size, or give --any-size "
        "if you know that it fits.",
        frame.width, frame.height, camera.width, camera.height));
  }
  return std::visit([&](auto& pixels) { return correct(std::span(pixels)); }, frame.pixels);
}

PixelTally FrameCorrector::correct(std::span<std::uint16_t> pixels) const {
  return look_up(pixels, corrected_counts_.data(), first_count_, last_count_);
}

template <class T>
PixelTally FrameCorrector::correct_reals(std::span<T> pixels) const {
  const auto low = static_cast<T>(correction_.min_reading_mm() / unit_mm_);
  const auto high = static_cast<T>(correction_.max_reading_mm() / unit_mm_);
  const T steps_per_unit = std::min<T>(kShiftSteps / (high - low), std::numeric_limits<T>::max());
  const float* shifts = shifts_.data();
  PixelTally tally;
  for (T& pixel : pixels) {
    if (!is_depth(pixel)) {
      ++tally.holes;
    } else if (pixel < low || pixel > high) {
      ++tally.outside;
    } else {
      const T place = (pixel - low) * steps_per_unit;
      const int step = static_cast<int>(place);
      const T shift = shifts[step] + (place - step) * (shifts[step + 1] - shifts[step]);
      pixel = std::max(pixel + shift, std::numeric_limits<T>::min());
    }
  }
  tally.corrected = pixels.size() - tally.holes - tally.outside;
  return tally;
}

PixelTally FrameCorrector::correct(std::span<float> pixels) const { return correct_reals(pixels); }
PixelTally FrameCorrector::correct(std::span<double> pixels) const { return correct_reals(pixels); }

DepthFrame FrameCorrector::standard_deviation(const DepthFrame& frame) const {
  DepthFrame result = frame;
  const auto convert = [&]<class T>(std::vector<T>& pixels) {
    for (T& pixel : pixels) {
      if constexpr (std::is_integral_v<T>) {
        pixel = sd_counts_[pixel];
      } else {
        const auto corrected = is_depth(pixel) ? correction_.correct_pixel(pixel * unit_mm_) : std::nullopt;
        pixel = corrected ? static_cast<T>(std::sqrt(corrected->variance_mm2) / unit_mm_) : 0;
      }
    }
  };
  std::visit(convert, result.pixels);
  return result;
}

}  // namespace leadline::sensors
