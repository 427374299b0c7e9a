#pragma once

#include <string>

#include "orchestrator/api/operations.hpp"
#include "planner/labeling/rows.hpp"

namespace leadline {

/// A labeling study's predictions of any number of rows, in as many calls as the lab's limits make it take.
api::ClassPredictions predict_in_parts(Operations& lab, const std::string& study, planner::Rows rows);

}  // namespace leadline
