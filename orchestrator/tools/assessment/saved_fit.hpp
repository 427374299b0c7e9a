#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/tools/assessment/prediction_table.hpp"
#include "orchestrator/api/json.hpp"

namespace leadline {

/// What an assessment fitted, to be applied to new predictions of the same model.
struct SavedFit {
  ScoreKind score = ScoreKind::kClassSet;
  double alpha = 0.1;
  double threshold = 0;  ///< May be infinite.
  std::size_t rows = 0;
  std::vector<std::string> classes;
  double temperature = 1;
};

std::string fit_json(const SavedFit& fit);

/// Throws std::invalid_argument, naming the file.
SavedFit load_fit(const std::filesystem::path& path);

/// A table of new predictions, with a fit applied. It need not hold the truth.
class AppliedFit {
 public:
  AppliedFit(const SavedFit& fit, const Table& table);

  /// `rows`, and `coverage` where the table held the truth.
  [[nodiscard]] Json summary() const;
  /// The summary, with a list for each column of `csv`.
  [[nodiscard]] Json json() const;
  [[nodiscard]] std::string csv() const;

 private:
  [[nodiscard]] std::vector<std::string> set_of(std::size_t row) const;

  double threshold_;
  PredictionTable predictions_;
  std::vector<double> scaled_;  ///< The probabilities, after the temperature.
  std::vector<std::size_t> lines_;
  std::vector<std::string> ids_;  ///< Empty where the table has none.
};

}  // namespace leadline
