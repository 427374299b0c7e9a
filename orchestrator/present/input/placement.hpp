#pragma once

#include <optional>
#include <string>

#include "orchestrator/api/calls.hpp"
#include "orchestrator/api/distance.hpp"

// What the window and the terminal say to the operator who places the board.
namespace leadline::input {

/// The words before the distance, such as "Place the board at".
std::string placement_prompt(api::Purpose purpose);

/// A typed distance that the operator should confirm before it is stored.
struct Doubt {
  std::string problem;             ///< "152 mm is far from the 1500 mm asked for."
  std::string typed;               ///< "152 mm"
  std::optional<double> meant_mm;  ///< Where a slip of the unit explains it,
  std::string meant;               ///< and that as text.
};

std::optional<Doubt> doubt_distance(double typed_mm, double asked_mm, const LengthUnit& unit = kMillimetres);

/// A faultless camera reads `true_mm` plus `origin_offset_mm`.
std::optional<Doubt> doubt_reading(double typed_mm, double true_mm, double origin_offset_mm,
                                   const LengthUnit& unit = kMillimetres);

/// How far off the camera was or, for a suspect placement, what to do about it.
std::string stored_text(const api::Receipt& receipt, const LengthUnit& unit = kMillimetres);

/// After "cannot reach".
std::string given_up_text(double distance_mm, bool farther, const LengthUnit& unit = kMillimetres);

}  // namespace leadline::input
