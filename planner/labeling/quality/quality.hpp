#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "planner/assessment/class_scores.hpp"

namespace leadline::planner {

/// No figure is given for fewer items, counting near copies as one.
inline constexpr std::size_t kFewestScoredItems = 20;

/// Nor is a class judged on fewer.
inline constexpr std::size_t kFewestOfAClass = 5;

/// A campaign's conformal sets miss the true class this often.
inline constexpr double kClassSetAlpha = 0.1;

/// Items like the whole pool, each predicted by a model that had seen neither it nor a near copy of it.
struct ScoredItems {
  std::size_t classes = 2;
  std::vector<double> probabilities;  ///< Row-major, items x classes.
  std::vector<int> labels;
  std::vector<std::uint32_t> groups;  ///< Near copies share one.
  /// How many labels the model in use has, if stand-ins for it made the predictions.
  std::optional<std::size_t> cross_fitted_on;
  /// By how much the scoring may have lowered the accuracy. It widens the interval upward, and is no use to a stop.
  double understated_by = 0;

  [[nodiscard]] ClassPredictions predictions() const { return {probabilities, labels, classes}; }
};

/// A figure and its 95% interval.
struct Estimate {
  double value = 0;
  double lower = 0;
  double upper = 0;
};

struct ClassQuality {
  Proportion recall;     ///< Of the items in the class.
  Proportion precision;  ///< Of the items predicted to be in it.
};

/// What the stops and the pace of audits go by.
struct AccuracyEvidence {
  double accuracy = 0;
  /// The number of independent items that would say as much as the scored ones do.
  double effective_items = 0;
  /// By how many standard errors the model beats always naming the commonest class.
  double lead_over_baseline = 0;
  /// Whether a class came up often enough to judge, and was never recognised.
  bool misses_a_class = false;
};

/// How a model does on fresh items.
struct Quality {
  Proportion accuracy;
  double baseline_accuracy = 0;  ///< The share of the commonest class.
  std::vector<ClassQuality> classes;
  Estimate brier;
  Estimate nll;
  Estimate ece;
  std::array<ReliabilityBin, kReliabilityBins> reliability;
  double class_set_threshold = 1;  ///< For `class_set`, at `kClassSetAlpha`.
  AccuracyEvidence evidence;
};

/// Empty under `kFewestScoredItems`.
std::optional<Quality> measure_quality(const ScoredItems& scored);

}  // namespace leadline::planner
