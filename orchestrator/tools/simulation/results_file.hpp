#pragma once

#include <string>

#include "orchestrator/api/values.hpp"
#include "orchestrator/tools/simulation/findings.hpp"

namespace leadline::simulation {

/// The figures and gates, with every run, so that the file can be merged or serve as a baseline.
api::Document findings_document(const Findings& findings);

/// Throws std::invalid_argument, naming `source`, for anything but the output of a simulation.
Results parse_results(const api::Document& document, const std::string& source);

}  // namespace leadline::simulation
