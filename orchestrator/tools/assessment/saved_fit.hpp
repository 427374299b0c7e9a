#pragma once

#include <cmath>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/tools/assessment/prediction_table.hpp"

namespace leadline {

struct ClassifierFit {
  static constexpr bool kInline = true;

  std::vector<std::string> classes;
  double temperature = 1;
};

/// What an assessment fitted, to be applied to new predictions of the same model. Its fields are its file's keys.
struct SavedFit {
  ScoreKind score = ScoreKind::kClassSet;
  double alpha = 0.1;
  double threshold = INFINITY;  ///< Which the file spells as null.
  std::size_t rows = 0;
  std::optional<ClassifierFit> classifier;
};

api::Document fit_document(const SavedFit& fit);

/// Throws std::invalid_argument, naming the file.
SavedFit load_fit(const std::filesystem::path& path);

/// A table of new predictions, with a fit applied. It need not hold the truth.
class AppliedFit {
 public:
  struct Summary {
    std::size_t rows = 0;
    std::optional<double> coverage;  ///< Where the table held the truth.
  };

  /// A list for each column of `csv`.
  struct Columns {
    std::optional<std::vector<std::string>> id;
    std::optional<std::vector<std::string>> classes;
    std::optional<std::vector<std::vector<double>>> probabilities;
    std::optional<std::vector<std::vector<std::string>>> sets;
    std::optional<std::vector<double>> lower;
    std::optional<std::vector<double>> upper;
  };

  AppliedFit(const SavedFit& fit, const Table& table);

  [[nodiscard]] Summary summary() const;
  [[nodiscard]] Columns columns() const;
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
