#pragma once

#include <optional>
#include <string>

#include "planner/calibration/situation.hpp"

namespace leadline::planner {

/// Readings that do not follow the distance, so that no correction can give it back.
struct ResponseFault {
  enum class Kind {
    kFlat,        ///< They stay the same: a frozen camera, one that sees past the board, or one at its limit.
    kWrongScale,  ///< They lie on a line whose slope is far from 1, as in another unit.
    kErratic,     ///< Placement after placement fits no curve.
  };
  Kind kind = Kind::kFlat;
  DistanceSpan where;       ///< The placements that show it.
  bool everywhere = false;  ///< No placement in the range lies outside those.
  double reading_mm = 0;    ///< Of `kFlat`.
  double slope = 0;         ///< Of `kWrongScale`: mm of reading for each mm of distance.

  /// What was seen and what to do about it, as a sentence without its full stop.
  [[nodiscard]] std::string description() const;
};

/// Judged from the readings themselves, since a model of small errors takes such ones for slips. Only placements in
/// the range count.
std::optional<ResponseFault> find_response_fault(const Situation& situation);

}  // namespace leadline::planner
