#pragma once

#include <string>

#include "orchestrator/api/json.hpp"

namespace leadline {

/// `details` is the reply of GET studies/NAME/details, with `generated_at` and `log`, the list of all samples.
std::string calibration_report(const Json& details);

/// `details` is the reply of GET studies/NAME/details, with `generated_at`.
std::string campaign_report(const Json& details);

}  // namespace leadline
