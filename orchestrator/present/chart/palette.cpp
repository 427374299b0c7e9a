#include "orchestrator/present/chart/palette.hpp"

#include <algorithm>
#include <cmath>

namespace leadline::chart {
namespace {

constexpr Colour rgb(std::uint32_t hex) {
  return {static_cast<std::uint8_t>(hex >> 16), static_cast<std::uint8_t>(hex >> 8), static_cast<std::uint8_t>(hex)};
}

}  // namespace

Ink nth_ink(std::size_t index) { return static_cast<Ink>(index % static_cast<std::size_t>(Ink::kText)); }

const Palette& light_palette() {
  static constexpr Palette kLight{.paper = rgb(0xffffff),
                                  .grid = rgb(0xe4e8ed),
                                  .inks = {rgb(0x0072b2), rgb(0xe69f00), rgb(0x009e73), rgb(0xcc79a7), rgb(0x56b4e9),
                                           rgb(0xc75000), rgb(0x5f6b7a), rgb(0x1b2430)}};
  return kLight;
}

const Palette& dark_palette() {
  static constexpr Palette kDark{.paper = rgb(0x1e242c),
                                 .grid = rgb(0x333c48),
                                 .inks = {rgb(0x56b4e9), rgb(0xf0b030), rgb(0x2cc79c), rgb(0xe096c0), rgb(0xb0defa),
                                          rgb(0xff8a4c), rgb(0x9aa7b6), rgb(0xe8edf2)}};
  return kDark;
}

Colour heat_colour(double share) {
  // Evenly spaced stops of the viridis map.
  static constexpr std::array kStops{rgb(0x440154), rgb(0x3b528b), rgb(0x21918c), rgb(0x5ec962), rgb(0xfde725)};
  const double place = (share > 0 ? std::min(share, 1.0) : 0) * (kStops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), kStops.size() - 2);
  const auto blend = [&](std::uint8_t Colour::* channel) {
    return static_cast<std::uint8_t>(
        std::lround(std::lerp(kStops[below].*channel, kStops[below + 1].*channel, place - below)));
  };
  return {blend(&Colour::red), blend(&Colour::green), blend(&Colour::blue)};
}

}  // namespace leadline::chart
