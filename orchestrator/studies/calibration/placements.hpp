#pragma once

#include <span>
#include <string_view>

#include "db/entry.hpp"
#include "planner/calibration/placement.hpp"

namespace leadline {

/// The planner works in distances as the operator measures them, so it sees readings less the origin's offset.
planner::Placement placement_of(const db::Entry& told, double origin_offset_mm);

/// Makes `answer` a placement with these readings.
void set_readings(db::Entry& answer, double true_mm, std::span<const double> readings_mm);

std::string_view purpose_name(planner::Purpose purpose);

}  // namespace leadline
