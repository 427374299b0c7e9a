#pragma once

#include "tests/ui/support/desk.hpp"

namespace leadline::test {

/// A desk with the example pool as the study "grasps".
struct Labeler : Desk {
  static constexpr int kKnownLabels = 16;

  explicit Labeler(const Json& more = Json::object()) {
    Json study{{"name", "grasps"},
               {"kind", "labeling"},
               {"labels", {{"classes", {"slips", "holds"}}}},
               {"pool", {{"file", source("examples/grasp-pictures/pool.csv")}}}};
    study.merge_patch(more);
    call("studies", study);
  }

  /// Waits for an item to show, and returns its id.
  std::string item() {
    QString heading;
    wait_until([&] {
      for (const QLabel* label : all<QLabel>()) {
        if (label->property("role") == "heading" && label->text().startsWith("Item ")) heading = label->text();
      }
      return !heading.isEmpty();
    });
    return heading.section(' ', 1, 1).toStdString();
  }

  Json newest() { return call("studies/grasps/samples")["samples"][0]; }
};

}  // namespace leadline::test
