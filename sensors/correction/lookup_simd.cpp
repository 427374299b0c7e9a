#include "sensors/correction/lookup.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sensors/correction/lookup_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace leadline::sensors::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

PixelTally look_up_counts(std::span<std::uint16_t> pixels, const std::uint16_t* HWY_RESTRICT table, std::uint16_t first,
                          std::uint16_t last) {
  const hn::ScalableTag<std::uint16_t> tag;
  constexpr std::size_t kLanes = hn::MaxLanes(tag);
  std::uint16_t* HWY_RESTRICT at = pixels.data();
  const std::uint16_t* const end = at + pixels.size();
  std::size_t holes = 0, corrected = 0;
  for (; kLanes > 1 && static_cast<std::size_t>(end - at) >= kLanes; at += kLanes) {
    const auto counts = hn::LoadU(tag, at);
    holes += hn::CountTrue(tag, hn::Or(hn::Eq(counts, hn::Zero(tag)), hn::Eq(counts, hn::Set(tag, 65535))));
    corrected +=
        kLanes - hn::CountTrue(tag, hn::Or(hn::Lt(counts, hn::Set(tag, first)), hn::Gt(counts, hn::Set(tag, last))));
    // Plain loads, two counts at a time. There is no 16-bit gather, and the 32-bit one took twice as long.
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < kLanes; lane += 2) {
      std::uint32_t pair = 0;
      std::memcpy(&pair, at + lane, sizeof pair);
      pair = table[pair & 65535] | std::uint32_t{table[pair >> 16]} << 16;
      std::memcpy(at + lane, &pair, sizeof pair);
    }
  }
  for (; at < end; ++at) {
    holes += is_depth(*at) ? 0 : 1;
    corrected += *at >= first && *at <= last ? 1 : 0;
    *at = table[*at];
  }
  return {corrected, pixels.size() - corrected - holes, holes};
}

}  // namespace leadline::sensors::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace leadline::sensors {

HWY_EXPORT(look_up_counts);

PixelTally look_up(std::span<std::uint16_t> pixels, const std::uint16_t* table, std::uint16_t first,
                   std::uint16_t last) {
  return HWY_DYNAMIC_DISPATCH(look_up_counts)(pixels, table, first, last);
}

}  // namespace leadline::sensors
#endif
