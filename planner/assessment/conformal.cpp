#include "planner/assessment/conformal.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include <fmt/core.h>

namespace leadline::planner {
namespace {

/// A decimal alpha is not exact in binary: 150 × 0.18 must count as 27, not as just under it.
double nudged_alpha(double alpha) {
  if (!(alpha > 0 && alpha < 1)) {
    throw std::invalid_argument(fmt::format("alpha is {}, but must lie between 0 and 1: 0.1 covers 90%", alpha));
  }
  return alpha * (1 + 1e-14);
}

}  // namespace

std::size_t conformal_rank(std::size_t rows, double alpha) {
  const auto may_miss = static_cast<std::size_t>(static_cast<double>(rows + 1) * nudged_alpha(alpha));
  return rows + 1 - std::min(may_miss, rows);
}

std::size_t conformal_rows_needed(double alpha) {
  return static_cast<std::size_t>(std::clamp(std::ceil(1 / nudged_alpha(alpha)) - 1, 1.0, 1e18));
}

double conformal_threshold(std::vector<double> scores, double alpha) {
  const std::size_t rank = conformal_rank(scores.size(), alpha);
  if (rank > scores.size()) return std::numeric_limits<double>::infinity();
  std::nth_element(scores.begin(), scores.begin() + static_cast<std::ptrdiff_t>(rank - 1), scores.end());
  return scores[rank - 1];
}

double Band::score(double truth) const { return std::max(lower - truth, truth - upper) / scale; }

Band Band::widened(double threshold) const {
  const double margin = std::max(threshold * scale, (lower - upper) / 2);
  return {lower - margin, upper + margin, scale};
}

std::vector<double> class_set_scores(const ClassPredictions& predictions) {
  std::vector<double> scores(predictions.rows());
  for (std::size_t row = 0; row < scores.size(); ++row) scores[row] = 1 - predictions.row(row)[predictions.labels[row]];
  return scores;
}

std::vector<int> class_set(std::span<const double> probabilities, double threshold) {
  std::vector<int> set;
  for (std::size_t k = 0; k < probabilities.size(); ++k) {
    if (1 - probabilities[k] <= threshold) set.push_back(static_cast<int>(k));
  }
  return set;
}

}  // namespace leadline::planner
