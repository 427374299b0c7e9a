#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/api/values.hpp"
#include "orchestrator/formats/table/table.hpp"
#include "planner/assessment/conformal.hpp"

// Tables of any model's predictions. docs/trust.md lists their columns.
namespace leadline {

/// How a prediction is compared with the truth.
BOOST_DEFINE_ENUM_CLASS(ScoreKind, kClassSet, kAbsolute, kNormalised, kQuantile)

struct PredictionOptions {
  std::optional<ScoreKind> score;  ///< Unless given, the fullest that the columns allow.
  std::string positive;            ///< The label that a lone `probability` or `logit` column is about.
  bool needs_truth = true;
};

struct PredictionTable {
  ScoreKind score = ScoreKind::kClassSet;

  /// Of a classifier. A lone column makes two classes, of which it is about the second.
  std::vector<std::string> classes;
  bool lone_column = false;
  std::vector<double> probabilities;
  std::vector<int> labels;  ///< Empty without a column of labels.

  /// Of a model that predicts a number.
  std::vector<planner::Band> bands;
  std::vector<double> truths;  ///< Empty without a column of truths.

  [[nodiscard]] bool has_classes() const { return score == ScoreKind::kClassSet; }
  [[nodiscard]] std::size_t rows() const {
    return has_classes() ? probabilities.size() / classes.size() : bands.size();
  }
  [[nodiscard]] planner::ClassPredictions class_predictions() const { return {probabilities, labels, classes.size()}; }

  /// The conformal score of each row, or nothing without the truth.
  [[nodiscard]] std::vector<double> scores() const;
};

PredictionTable read_predictions(const Table& table, const PredictionOptions& options);

}  // namespace leadline
