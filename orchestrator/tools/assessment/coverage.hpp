#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/tools/assessment/prediction_table.hpp"

namespace leadline {

/// The guarantee holds only on average over these groups.
struct GroupedCoverage {
  struct Group {
    std::string name;
    std::size_t rows = 0;
    double coverage = 0;
    double lower = 0;
    double upper = 1;
  };

  std::string by;
  std::vector<Group> groups;
};

/// By the column `by`: five bands of a column of many numbers, else its values. Without `by`: by true class, by a
/// column of distances, or by the prediction.
GroupedCoverage coverage_by_group(const Table& table, const PredictionTable& predictions, const std::string& by,
                                  std::span<const double> scores, double threshold);

struct AdaptiveOptions {
  double gamma = 0.01;
  std::size_t window = 500;
};

/// Adaptive conformal down the rows, beside a threshold fixed on the first of them.
struct StreamCoverage {
  struct Course {
    std::vector<std::size_t> row;
    std::vector<double> coverage;
    std::vector<double> fixed_coverage;
  };

  double gamma = 0;
  std::size_t window = 0;
  std::size_t first_rows = 0;
  double coverage = 0;
  double fixed_coverage = 0;
  double next_alpha = 0;
  double next_threshold = 0;
  Course course;
};

StreamCoverage coverage_along_stream(std::span<const double> scores, double alpha, const AdaptiveOptions& options);

}  // namespace leadline
