#include "orchestrator/tools/assessment/assessment.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "planner/assessment/temperature.hpp"

namespace leadline {
namespace {

Json describe_scores(const planner::ClassScores& scores) {
  return {{"accuracy", scores.accuracy.value},
          {"accuracy_lower", scores.accuracy.lower},
          {"accuracy_upper", scores.accuracy.upper},
          {"nll", scores.nll},
          {"brier", scores.brier},
          {"ece", scores.ece},
          {"bins", describe_bins(scores)}};
}

void add_class_figures(const PredictionTable& predictions, double threshold, Assessment& assessment) {
  const planner::TemperatureScaling scaling = planner::assess_temperature(predictions.class_predictions());
  assessment.fit.temperature = scaling.temperature;
  Json& figures = assessment.figures;
  figures.update(describe_scores(scaling.before));
  figures["classes"] = predictions.classes;
  figures["binning"] =
      fmt::format("{} equal bins of the probability of {}", planner::kReliabilityBins,
                  predictions.classes.size() == 2 ? "class " + predictions.classes[1] : "the likeliest class");
  figures["temperature"] = scaling.temperature;
  if (scaling.after) figures["after"] = describe_scores(*scaling.after);
  const auto in_sets = std::ranges::count_if(predictions.probabilities, [=](double p) { return 1 - p <= threshold; });
  figures["mean_set_size"] = static_cast<double>(in_sets) / static_cast<double>(predictions.rows());
}

void add_value_figures(const PredictionTable& predictions, double threshold, Json& figures) {
  const auto rows = static_cast<double>(predictions.rows());
  double bias = 0;
  double squares = 0;
  double width = 0;
  for (std::size_t row = 0; row < predictions.rows(); ++row) {
    const planner::Band& band = predictions.bands[row];
    const double miss = (band.lower + band.upper) / 2 - predictions.truths[row];
    bias += miss / rows;
    squares += miss * miss / rows;
    width += (band.widened(threshold).upper - band.widened(threshold).lower) / rows;
  }
  figures.update({{"bias", bias}, {"rmse", std::sqrt(squares)}, {"mean_width", threshold_json(width)}});
}

}  // namespace

Json describe_bins(const planner::ClassScores& scores) {
  Json bins = Json::array();
  for (const planner::ReliabilityBin& bin : scores.bins) {
    bins.push_back({{"lower", static_cast<double>(bins.size()) / planner::kReliabilityBins},
                    {"upper", static_cast<double>(bins.size() + 1) / planner::kReliabilityBins},
                    {"count", bin.frequency.trials},
                    {"confidence", bin.mean_probability},
                    {"frequency", bin.frequency.value}});
  }
  return bins;
}

Assessment assess_table(const Table& table, const AssessOptions& options) {
  const std::size_t rows_needed = planner::conformal_rows_needed(options.alpha);
  const PredictionTable predictions = read_predictions(table, options.reading);
  const std::vector<double> scores = predictions.scores();
  const double threshold = planner::conformal_threshold(scores, options.alpha);

  Assessment assessment{.figures = {{"rows", scores.size()},
                                    {"score", kScoreNames[static_cast<int>(predictions.score)]},
                                    {"alpha", options.alpha},
                                    {"threshold", threshold_json(threshold)},
                                    {"rows_needed", rows_needed},
                                    {"coverage", describe_coverage(group_for_coverage(table, predictions, options.by),
                                                                   scores, threshold)}},
                        .fit = {predictions.score, options.alpha, threshold, scores.size(), predictions.classes}};
  if (predictions.has_classes()) {
    add_class_figures(predictions, threshold, assessment);
  } else {
    add_value_figures(predictions, threshold, assessment.figures);
  }
  if (options.adaptive) {
    assessment.figures["adaptive"] =
        describe_stream(scores, options.alpha, *options.adaptive, assessment.fit.threshold);
  }
  return assessment;
}

}  // namespace leadline
