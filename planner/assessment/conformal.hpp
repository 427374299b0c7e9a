#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "planner/assessment/class_scores.hpp"

// Split conformal prediction. Its guarantee, that the truth is covered with probability at least 1 - alpha, needs
// scores of uniformly drawn rows that the model had not seen, and holds on average, not for each distance or class.
namespace leadline::planner {

/// The k of the k-th smallest score: ceil((rows + 1)(1 - alpha)). Throws unless 0 < alpha < 1.
std::size_t conformal_rank(std::size_t rows, double alpha);

/// The fewest rows that give a finite threshold.
std::size_t conformal_rows_needed(double alpha);

/// The k-th smallest score, or infinity when there are too few.
double conformal_threshold(std::vector<double> scores, double alpha);

/// A prediction before conformal widening. The three kinds of score differ only in how they fill this in.
struct Band {
  double lower = 0;
  double upper = 0;
  double scale = 1;

  /// Scores |r|.
  static Band absolute(double prediction) { return {prediction, prediction}; }
  /// Scores |r| / u, where u is any positive measure of the row's uncertainty.
  static Band normalised(double prediction, double uncertainty) { return {prediction, prediction, uncertainty}; }
  /// Scores max(lower - y, y - upper), which is negative inside the band.
  static Band quantile(double lower, double upper) { return {lower, upper}; }

  [[nodiscard]] double score(double truth) const;
  /// Holds every truth that scores at most `threshold`. A negative threshold narrows it, at most to a point.
  [[nodiscard]] Band widened(double threshold) const;
};

/// One less the true class's probability, for each row.
std::vector<double> class_set_scores(const ClassPredictions& predictions);

/// The classes whose score is at most `threshold`. May be empty, which says that no class is plausible.
std::vector<int> class_set(std::span<const double> probabilities, double threshold);

}  // namespace leadline::planner
