#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "planner/labeling/rows.hpp"

namespace leadline::planner {

/// Where the rows of a shortlist lie among the labelled items and those whose labels are awaited. All are standardised.
class Spacing {
 public:
  /// Keeps the views `rows` and `labelled`.
  Spacing(Rows rows, Rows labelled, Rows lent);

  /// Counts one of the rows as awaited.
  void await(std::size_t row);

  /// The share of a row's score that survives the awaited labels: all of it, unless one of those is nearer than any
  /// label yet, and none for a copy of one.
  [[nodiscard]] double freshness(std::size_t row);

  /// The distance to the nearest item that is labelled or awaited, or 1 if there is none.
  [[nodiscard]] double isolation(std::size_t row);

  /// For each row, how many of the leading rows its label would speak for: each counts by its weight, and by how much
  /// nearer this row is to it than any labelled or awaited item. An outlier speaks only for itself.
  std::vector<float> reach(std::span<const float> weights);

 private:
  /// Found when first needed: one pick with nothing awaited need not search the labels.
  float to_labelled(std::size_t row);

  Rows rows_;
  Rows labelled_;
  // All squared.
  std::vector<float> to_labelled_;
  std::vector<float> to_awaited_;
  std::vector<float> from_leading_;  ///< [leading row][row], once `reach` needs it.
};

}  // namespace leadline::planner
