#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/api/details.hpp"
#include "orchestrator/tools/assessment/class_figures.hpp"
#include "orchestrator/tools/assessment/coverage.hpp"
#include "orchestrator/tools/assessment/saved_fit.hpp"

// docs/trust.md explains each figure. One that is infinite is null in JSON.
namespace leadline {

struct AssessOptions {
  PredictionOptions reading;
  double alpha = 0.1;
  std::string by;
  std::optional<AdaptiveOptions> adaptive;
};

struct ClassifierScores {
  static constexpr bool kInline = true;

  double accuracy = 0;
  double accuracy_lower = 0;
  double accuracy_upper = 1;
  double nll = 0;
  double brier = 0;
  double ece = 0;
  std::vector<api::ReliabilityBin> bins;
};

struct ClassifierFigures {
  static constexpr bool kInline = true;
  struct Scaled {
    ClassifierScores scores;
  };

  ClassifierScores scores;
  BaseRateScores base_rate;
  std::vector<std::string> classes;
  std::vector<ClassFigures> by_class;
  std::string binning;
  double temperature = 1;
  std::optional<Scaled> after;
  double mean_set_size = 0;
};

struct RegressionFigures {
  static constexpr bool kInline = true;

  double bias = 0;
  double rmse = 0;
  double mean_width = 0;
};

struct Assessment {
  std::size_t rows = 0;
  ScoreKind score = ScoreKind::kClassSet;
  double alpha = 0;
  double threshold = 0;
  std::size_t rows_needed = 0;
  GroupedCoverage coverage;
  std::optional<ClassifierFigures> classifier;  ///< One of these two is set.
  std::optional<RegressionFigures> regression;
  std::optional<StreamCoverage> adaptive;

  SavedFit fit() const;
};

Assessment assess_table(const Table& table, const AssessOptions& options);

}  // namespace leadline
