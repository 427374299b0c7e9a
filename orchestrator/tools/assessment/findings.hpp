#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/present/chart/chart.hpp"
#include "orchestrator/present/summary/content.hpp"
#include "orchestrator/tools/assessment/assessment.hpp"

namespace leadline {

/// One part of an assessment as a person reads it, in the terminal or on a page.
struct Finding {
  std::string heading;
  std::vector<std::string> sentences;
  summary::Grid grid;
  std::vector<chart::Chart> charts;
};

std::vector<Finding> findings_of(const Assessment& assessment);

std::string assessment_report(const Assessment& assessment, std::string_view source);

}  // namespace leadline
