#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "planner/assessment/proportion.hpp"

namespace leadline::planner {

/// What a classifier said of rows that it had not seen, and what was true.
struct ClassPredictions {
  std::span<const double> probabilities;  ///< `classes` values for each row, which sum to 1.
  std::span<const int> labels;            ///< From 0 to `classes` - 1.
  std::size_t classes = 2;

  [[nodiscard]] std::size_t rows() const { return labels.size(); }
  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    return probabilities.subspan(index * classes, classes);
  }
};

/// The first, if several tie.
int likeliest_class(std::span<const double> probabilities);

/// A probability of exactly 0 counts as this, so that one sure mistake does not make the NLL infinite.
inline constexpr double kZeroProbability = 1e-15;

/// Bin `b` holds probabilities from b/10 up to (b + 1)/10, and the last also holds 1.
inline constexpr std::size_t kReliabilityBins = 10;

/// With two classes, rows are binned by the second class's probability. With more, by the likeliest class's.
struct ReliabilityBin {
  double mean_probability = 0;
  Proportion frequency;  ///< How often that class was the true one. Its trials are the bin's rows.
};

struct ClassScores {
  Proportion accuracy;
  double nll = 0;    ///< Nats a row.
  double brier = 0;  ///< Half the squared distance to the one-hot truth: 0 to 1, and (p - y)² for two classes.
  double ece = 0;
  std::array<ReliabilityBin, kReliabilityBins> bins;
};

/// Gathers scores over predictions that come a part at a time.
class ClassTally {
 public:
  void add(const ClassPredictions& predictions);
  void add(const ClassTally& other);
  /// All zero while there are no rows.
  [[nodiscard]] ClassScores scores() const;

 private:
  struct Bin {
    std::size_t rows = 0;
    std::size_t hits = 0;
    double probability = 0;
  };

  std::size_t rows_ = 0;
  std::size_t correct_ = 0;
  double nll_ = 0;
  double squared_error_ = 0;
  std::array<Bin, kReliabilityBins> bins_;
};

ClassScores score_classes(const ClassPredictions& predictions);

}  // namespace leadline::planner
