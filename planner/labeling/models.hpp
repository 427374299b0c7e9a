#pragma once

#include <memory>
#include <string_view>

#include "planner/labeling/classifier.hpp"

namespace leadline::planner {

struct ClassifierKind {
  std::string_view name;
  std::unique_ptr<Classifier> (*make)();
  bool is_network = false;  ///< Slow to fit and to update, and unable to unlearn.
  bool has_members = true;  ///< More than one, without which there is no epistemic part to score.
};

/// Throws std::invalid_argument for an unknown name.
const ClassifierKind& classifier_kind(std::string_view name);

}  // namespace leadline::planner
