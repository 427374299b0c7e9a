#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "planner/assessment/class_scores.hpp"

// What keeps an accuracy from flattering a model that only names the commonest class.
namespace leadline {

/// The scores of giving every row the classes' shares among these rows.
struct BaseRateScores {
  static constexpr bool kInline = true;

  double baseline_accuracy = 0;
  double baseline_nll = 0;
  double baseline_brier = 0;
};

struct ClassFigures {
  std::string name;
  std::size_t rows = 0;             ///< That are of this class.
  std::size_t predicted = 0;        ///< For which it is the likeliest.
  std::optional<double> recall;     ///< Absent without `rows`.
  std::optional<double> precision;  ///< Absent without `predicted`.
};

std::vector<ClassFigures> class_figures(const planner::ClassPredictions& predictions,
                                        const std::vector<std::string>& names);

BaseRateScores base_rate_scores(const std::vector<ClassFigures>& classes);

}  // namespace leadline
