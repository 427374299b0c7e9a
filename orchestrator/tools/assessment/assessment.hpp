#pragma once

#include <optional>
#include <string>

#include <nlohmann/json.hpp>

#include "orchestrator/tools/assessment/coverage.hpp"
#include "orchestrator/tools/assessment/saved_fit.hpp"

namespace leadline {

struct AssessOptions {
  PredictionOptions reading;
  double alpha = 0.1;
  std::string by;
  std::optional<AdaptiveOptions> adaptive;
};

struct Assessment {
  Json figures;  ///< What `leadline assess --json` prints.
  SavedFit fit;
};

Assessment assess_table(const Table& table, const AssessOptions& options);

/// A list of the reliability bins, each with `lower`, `upper`, `count`, `confidence` and `frequency`.
Json describe_bins(const planner::ClassScores& scores);

}  // namespace leadline
