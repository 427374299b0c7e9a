#include "orchestrator/studies/labeling/quality.hpp"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "orchestrator/tools/assessment/assessment.hpp"
#include "planner/numeric/random.hpp"

namespace leadline {
namespace {

constexpr std::size_t kEnoughItems = 30;
constexpr std::size_t kMaxCurvePoints = 100;
constexpr double kLeastGain = 0.005;
constexpr std::size_t kResamples = 200;

std::vector<planner::ClassScores> bootstrap(const planner::ClassPredictions& predictions) {
  planner::Random random(predictions.rows());
  std::vector<planner::ClassScores> scores(kResamples);
  for (planner::ClassScores& resampled : scores) {
    ScoredItems drawn{predictions.classes};
    for (std::size_t i = 0; i < predictions.rows(); ++i) {
      const std::size_t row = random.below(predictions.rows());
      drawn.labels.push_back(predictions.labels[row]);
      for (const double probability : predictions.row(row)) drawn.probabilities.push_back(probability);
    }
    resampled = planner::score_classes(drawn.all());
  }
  return scores;
}

}  // namespace

planner::ClassPredictions ScoredItems::recent(std::size_t count) const {
  const std::size_t rows = std::min(count, std::max(count / 2, kEnoughItems));
  return {std::span(probabilities).subspan((count - rows) * classes, rows * classes),
          std::span(labels).subspan(count - rows, rows), classes};
}

Json describe_quality(const planner::ClassPredictions& predictions, const char* source) {
  using Scores = planner::ClassScores;
  const Scores scores = planner::score_classes(predictions);
  Json quality = {{"source", source},
                  {"samples", predictions.rows()},
                  {"accuracy", scores.accuracy.value},
                  {"accuracy_lower", scores.accuracy.lower},
                  {"accuracy_upper", scores.accuracy.upper}};
  std::vector<Scores> resamples = bootstrap(predictions);
  for (const auto& [name, field] : {std::pair<std::string, double Scores::*>{"brier", &Scores::brier},
                                    {"nll", &Scores::nll},
                                    {"ece", &Scores::ece}}) {
    std::ranges::sort(resamples, {}, field);
    // Centred on the figure itself, since resampling biases ECE upward.
    const double shift = scores.*field - resamples[kResamples / 2].*field;
    quality[name] = scores.*field;
    if (predictions.rows() < kEnoughItems / 3) continue;
    quality[name + "_lower"] = std::max(0.0, resamples[kResamples / 40].*field + shift);
    quality[name + "_upper"] = resamples[kResamples - 1 - kResamples / 40].*field + shift;
  }
  return {{"quality", std::move(quality)}, {"reliability", describe_bins(scores)}};
}

std::vector<CurvePoint> audit_curve(const ScoredItems& audits) {
  const std::size_t step = 1 + audits.labels.size() / kMaxCurvePoints;
  std::vector<CurvePoint> curve;
  for (std::size_t count = 1; count <= audits.labels.size(); ++count) {
    if (count % step != 0 && count != audits.labels.size()) continue;
    curve.push_back({audits.labels_seen[count - 1], planner::score_classes(audits.recent(count)).accuracy});
  }
  return curve;
}

bool has_levelled_off(std::span<const CurvePoint> curve, std::int64_t patience) {
  const CurvePoint* best = nullptr;
  for (const CurvePoint& point : curve) {
    if (point.accuracy.trials < kEnoughItems) continue;
    if (best == nullptr || point.accuracy.value > best->accuracy.value + kLeastGain) best = &point;
  }
  return best != nullptr && curve.back().labels - best->labels >= patience;
}

bool has_reached(std::span<const CurvePoint> curve, double target) {
  return !curve.empty() && curve.back().accuracy.trials >= kEnoughItems && curve.back().accuracy.lower >= target;
}

}  // namespace leadline
