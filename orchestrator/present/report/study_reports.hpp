#pragma once

#include <span>
#include <string>

#include "orchestrator/api/details.hpp"

// Each is one HTML page.
namespace leadline {

/// `log` holds every sample, oldest first.
std::string calibration_report(const api::CalibrationDetails& details, std::span<const api::Sample> log,
                               Time generated_at);

std::string campaign_report(const api::LabelingDetails& details, Time generated_at);

}  // namespace leadline
