#pragma once

#include "sensors/correction/frame_corrector.hpp"

namespace leadline::sensors {

/// Replaces each count by its entry in a table of 65536, and tallies those from `first` to `last` as corrected.
PixelTally look_up(std::span<std::uint16_t> pixels, const std::uint16_t* table, std::uint16_t first,
                   std::uint16_t last);

}  // namespace leadline::sensors
