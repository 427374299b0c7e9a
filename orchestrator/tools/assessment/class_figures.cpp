#include "orchestrator/tools/assessment/class_figures.hpp"

#include <algorithm>
#include <cmath>

namespace leadline {

std::vector<ClassFigures> class_figures(const planner::ClassPredictions& predictions,
                                        const std::vector<std::string>& names) {
  std::vector<ClassFigures> classes(names.size());
  std::vector<double> hits(names.size());
  for (std::size_t row = 0; row < predictions.rows(); ++row) {
    const auto likeliest = std::ranges::max_element(predictions.row(row)) - predictions.row(row).begin();
    ++classes[predictions.labels[row]].rows;
    ++classes[likeliest].predicted;
    hits[likeliest] += likeliest == predictions.labels[row] ? 1 : 0;
  }
  for (std::size_t label = 0; label < names.size(); ++label) {
    ClassFigures& figures = classes[label];
    figures.name = names[label];
    if (figures.rows > 0) figures.recall = hits[label] / figures.rows;
    if (figures.predicted > 0) figures.precision = hits[label] / figures.predicted;
  }
  return classes;
}

BaseRateScores base_rate_scores(const std::vector<ClassFigures>& classes) {
  double rows = 0;
  for (const ClassFigures& figures : classes) rows += figures.rows;
  BaseRateScores scores;
  for (const ClassFigures& figures : classes) {
    if (figures.rows == 0) continue;
    const double share = figures.rows / rows;
    scores.baseline_accuracy = std::max(scores.baseline_accuracy, share);
    scores.baseline_nll -= share * std::log(share);
    scores.baseline_brier += share * (1 - share) / 2;
  }
  return scores;
}

}  // namespace leadline
