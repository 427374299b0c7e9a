#pragma once

#include <vector>

#include "db/lab_file.hpp"
#include "orchestrator/studies/calibration/calibration_spec.hpp"
#include "planner/calibration/placement.hpp"

namespace leadline {

/// The other cameras of a study's type, newest first, as they stand now: a list of `name`, `samples`, `last_sample`
/// and `entries`. Simulated cameras and real ones are never each other's siblings.
Json find_siblings(db::LabFile& file, const db::StudyRow& study, const CameraSpec& camera);

/// Their placements as they stood when `find_siblings` listed them.
std::vector<planner::Sibling> load_siblings(db::LabFile& file, const Json& siblings);

}  // namespace leadline
