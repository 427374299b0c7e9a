#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/present/chart/chart.hpp"
#include "orchestrator/api/json.hpp"
#include "orchestrator/present/summary/content.hpp"

namespace leadline {

/// One part of an assessment as a person reads it, in the terminal or on a page.
struct Finding {
  std::string heading;
  std::vector<std::string> sentences;
  summary::Table table;
  std::vector<chart::Chart> charts;
};

/// From `Assessment::figures`.
std::vector<Finding> findings_of(const Json& figures);

std::string assessment_report(const Json& figures, std::string_view source);

}  // namespace leadline
