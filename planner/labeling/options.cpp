#include "planner/labeling/options.hpp"

#include <stdexcept>

#include <fmt/format.h>

#include "planner/labeling/models.hpp"
#include "planner/labeling/rules.hpp"

namespace leadline::planner {

void check_labeling_options(const LabelingOptions& options) {
  if (options.classes < 2 || options.classes > kMaxClasses) {
    throw std::invalid_argument(
        fmt::format("labels.classes has {} names; give 2 to {}.", options.classes, kMaxClasses));
  }
  const ClassifierKind& model = classifier_kind(options.model);
  if (labeling_rule(options.rule).needs_members && !model.has_members) {
    throw std::invalid_argument(fmt::format(
        "planner.rule \"{}\" compares a model's members, and planner.model \"{}\" has only one; choose auto, "
        "margin, entropy or random.",
        options.rule, options.model));
  }
}

}  // namespace leadline::planner
