#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "orchestrator/tools/simulation/gates.hpp"
#include "orchestrator/tools/simulation/results.hpp"
#include "orchestrator/present/summary/content.hpp"

namespace leadline::simulation {

/// Results, compared and judged, in each form that `simulate` writes.
struct Findings {
  Results results;
  Json rules;  ///< From `compare_arms`.
  std::vector<Check> checks;

  bool passed() const;

  /// Holds every run, so that it can be merged or serve as a baseline.
  Json json() const;
  std::string junit() const;
  std::string html() const;

  /// What was run, in a line.
  std::string subtitle() const;
  /// A row for each arm, and the sentence that explains its columns.
  summary::Table table() const;
  std::string legend() const;
};

}  // namespace leadline::simulation
