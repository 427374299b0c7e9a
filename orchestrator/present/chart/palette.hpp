#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace leadline::chart {

struct Colour {
  std::uint8_t red = 0, green = 0, blue = 0;
  double opacity = 1;

  Colour faded(double factor) const { return {red, green, blue, opacity * factor}; }
};

/// Hues after Okabe and Ito, which stay apart under the common kinds of colour blindness.
enum class Ink { kBlue, kOrange, kGreen, kPink, kSky, kVermilion, kGrey, kText };

/// The ink for the `index`th of several series that rank alike.
Ink nth_ink(std::size_t index);

struct Palette {
  Colour paper;
  Colour grid;
  std::array<Colour, 8> inks;

  Colour operator[](Ink ink) const { return inks.at(static_cast<std::size_t>(ink)); }
};

const Palette& light_palette();
const Palette& dark_palette();

/// Dark blue at 0 to yellow at 1. Lightness rises all the way, so it also reads in grey.
Colour heat_colour(double share);

}  // namespace leadline::chart
