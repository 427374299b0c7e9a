#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "planner/assessment/class_scores.hpp"

namespace leadline::planner {

/// The fit stops at these. Rows with no mistake drive it to the first, and rows no better than chance to the second.
inline constexpr double kLowestTemperature = 0.01;
inline constexpr double kHighestTemperature = 100;

/// The T that minimises the NLL of softmax(logits / T). Above 1, the model was overconfident.
double fit_temperature(const ClassPredictions& predictions);

/// Divides the logits behind each row of `classes` probabilities by `temperature`.
void apply_temperature(std::span<double> probabilities, std::size_t classes, double temperature);

/// Turns each row of `classes` logits into probabilities.
void softmax_rows(std::span<double> logits, std::size_t classes);

struct TemperatureScaling {
  double temperature = 1;  ///< Fitted on all rows.
  ClassScores before;
  /// The rows are dealt into two halves at random, and each is scaled by the temperature that the other fitted.
  /// Absent under `kRowsToHoldOut` rows.
  std::optional<ClassScores> after;
};

inline constexpr std::size_t kRowsToHoldOut = 20;

TemperatureScaling assess_temperature(const ClassPredictions& predictions);

}  // namespace leadline::planner
