#pragma once

#include <string>
#include <vector>

#include "orchestrator/present/summary/content.hpp"
#include "orchestrator/tools/simulation/comparison.hpp"
#include "orchestrator/tools/simulation/gates.hpp"

namespace leadline::simulation {

/// Results, compared and judged, as people read them.
struct Findings {
  explicit Findings(Results runs);

  Results results;
  std::vector<ArmSummary> summaries;  ///< One for each arm.
  std::vector<GateResult> gates;

  bool passed() const;

  /// What was run, in a line.
  std::string subtitle() const;
  /// A row for each arm, and the sentence that explains its columns.
  summary::Grid comparison() const;
  std::string legend() const;
  /// A row for each metric.
  summary::Grid metrics() const;

  std::string junit() const;
  std::string html() const;
};

}  // namespace leadline::simulation
