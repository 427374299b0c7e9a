#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "orchestrator/api/json.hpp"
#include "planner/assessment/class_scores.hpp"

namespace leadline {

/// Predictions of items that the model had not seen, oldest first, with their true classes.
struct ScoredItems {
  std::size_t classes = 2;
  std::vector<double> probabilities;
  std::vector<int> labels;
  std::vector<std::int64_t> labels_seen;  ///< By the model that made each prediction. For audits only.

  planner::ClassPredictions all() const { return {probabilities, labels, classes}; }
  /// The later half of the first `count`, or the last 30 if that is more: early audits scored a model long since
  /// improved on.
  planner::ClassPredictions recent(std::size_t count) const;
  /// Those that speak for the model as it is now: all of a held-out table, or the recent audits.
  planner::ClassPredictions current() const { return labels_seen.empty() ? all() : recent(labels.size()); }
};

struct CurvePoint {
  std::int64_t labels = 0;
  planner::Proportion accuracy;
};

/// `quality` and `reliability`, as in a study's details. Intervals other than accuracy's come from a bootstrap.
Json describe_quality(const planner::ClassPredictions& predictions, const char* source);

/// The accuracy of the recent audits, after each of them or, when there are many, after every few.
std::vector<CurvePoint> audit_curve(const ScoredItems& audits);

/// Whether the curve's last `patience` labels have brought no gain. Points that rest on few items do not count.
bool has_levelled_off(std::span<const CurvePoint> curve, std::int64_t patience);

/// Whether the curve ends with its whole interval at or above `target`.
bool has_reached(std::span<const CurvePoint> curve, double target);

}  // namespace leadline
