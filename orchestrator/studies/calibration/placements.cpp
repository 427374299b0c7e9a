#include "orchestrator/studies/calibration/placements.hpp"

namespace leadline {

std::string_view purpose_name(planner::Purpose purpose) {
  if (purpose == planner::Purpose::kCheck) return "check";
  return purpose == planner::Purpose::kRepeat ? "drift" : "learn";
}

planner::Placement placement_of(const db::Entry& told, double origin_offset_mm) {
  planner::Placement placement{.true_mm = told.true_mm.value(),
                               .reading_mm = told.reading_mm.value() - origin_offset_mm,
                               .readings = static_cast<std::size_t>(told.readings),
                               .spread_mm = told.spread_mm.value_or(0)};
  for (const auto purpose : {planner::Purpose::kCheck, planner::Purpose::kRepeat}) {
    if (told.purpose == purpose_name(purpose)) placement.purpose = purpose;
  }
  return placement;
}

void set_readings(db::Entry& answer, double true_mm, std::span<const double> readings_mm) {
  const planner::Placement placement = planner::summarise_readings(true_mm, readings_mm);
  answer.true_mm = true_mm;
  answer.reading_mm = placement.reading_mm;
  answer.readings = std::ssize(readings_mm);
  if (readings_mm.size() > 1) answer.spread_mm = placement.spread_mm;
}

}  // namespace leadline
