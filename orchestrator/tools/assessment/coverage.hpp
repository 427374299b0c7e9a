#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/tools/assessment/prediction_table.hpp"
#include "orchestrator/api/json.hpp"

namespace leadline {

/// The groups in which coverage is shown, since the guarantee holds only on average over them.
struct CoverageGroups {
  std::string by;
  std::vector<std::string> names;
  std::vector<int> of_row;
};

/// By the column `by`: five bands of a column of many numbers, else its values. Without `by`: by true class, by a
/// column of distances, or by the prediction.
CoverageGroups group_for_coverage(const Table& table, const PredictionTable& predictions, const std::string& by);

/// `{by, groups}`, each group with its `name`, `rows` and `coverage` between `lower` and `upper`.
Json describe_coverage(const CoverageGroups& groups, std::span<const double> scores, double threshold);

struct AdaptiveOptions {
  double gamma = 0.01;
  std::size_t window = 500;
};

/// Runs adaptive conformal down the rows, beside a threshold fixed on the first of them. `threshold` becomes the one
/// for the next row.
Json describe_stream(std::span<const double> scores, double alpha, const AdaptiveOptions& options, double& threshold);

/// JSON has no infinity, so an infinite threshold is null.
Json threshold_json(double threshold);

}  // namespace leadline
