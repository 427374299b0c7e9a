#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "planner/labeling/rows.hpp"

namespace leadline::planner {

struct LabelingRule {
  std::string_view name;
  /// A score for each row, never negative. The rows are a fair sample of the pool. Null for uniform draws.
  std::vector<float> (*score)(const Beliefs&) = nullptr;
  bool needs_members = false;
  /// Whether each pick is scored again by BatchBALD, given the labels that are awaited.
  bool joint = false;
  /// Whether, while labels are few, to doubt the scores and prefer items that resemble others that score well.
  bool hedged = false;
};

/// Throws std::invalid_argument for an unknown name.
const LabelingRule& labeling_rule(std::string_view name);

}  // namespace leadline::planner
