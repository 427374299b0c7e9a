#include "planner/labeling/quality/quality.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "planner/assessment/conformal.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {
namespace {

using RowsByGroup = std::map<std::uint32_t, std::vector<std::size_t>>;

std::vector<int> likeliest_classes(const ClassPredictions& predictions) {
  std::vector<int> likeliest(predictions.rows());
  for (std::size_t row = 0; row < likeliest.size(); ++row) {
    likeliest[row] = likeliest_class(predictions.row(row));
  }
  return likeliest;
}

std::vector<ClassQuality> score_each_class(const ScoredItems& scored, std::span<const int> predicted) {
  struct Counts {
    std::size_t truly = 0, predicted = 0, both = 0;
  };
  std::vector<Counts> counts(scored.classes);
  for (std::size_t row = 0; row < predicted.size(); ++row) {
    ++counts[scored.labels[row]].truly;
    ++counts[predicted[row]].predicted;
    counts[predicted[row]].both += predicted[row] == scored.labels[row];
  }
  std::vector<ClassQuality> classes(counts.size());
  std::ranges::transform(counts, classes.begin(), [](const Counts& of) {
    return ClassQuality{proportion(of.both, of.truly), proportion(of.both, of.predicted)};
  });
  return classes;
}

/// Copies are taken to be right or wrong together (Kish's formula). A stand-in differs from the model in use by a
/// variance that falls with the labels, which more scored items do not remove.
double effective_items(const ScoredItems& scored, const RowsByGroup& groups) {
  double squares = 0;
  for (const auto& [group, rows] : groups) squares += std::pow(rows.size(), 2);
  const double stand_in = scored.cross_fitted_on ? 0.25 / static_cast<double>(*scored.cross_fitted_on) : 0;
  return 1 / (squares / std::pow(scored.labels.size(), 2) + stand_in);
}

/// McNemar's statistic, with each group of copies as one trial.
double lead_over(int commonest, const ScoredItems& scored, std::span<const int> predicted, const RowsByGroup& groups) {
  double lead = 0;
  double squares = 0;
  for (const auto& [group, rows] : groups) {
    int wins = 0;
    for (const std::size_t row : rows) {
      wins += int{predicted[row] == scored.labels[row]} - int{commonest == scored.labels[row]};
    }
    lead += wins;
    squares += wins * wins;
  }
  return squares > 0 ? lead / std::sqrt(squares) : 0;
}

/// Scores of the groups drawn again and again with replacement.
std::vector<ClassScores> bootstrap_scores(const ScoredItems& scored, const RowsByGroup& groups) {
  constexpr std::size_t kResamples = 200;
  std::vector<ClassTally> tallies;
  for (const auto& [group, rows] : groups) {
    ClassTally& tally = tallies.emplace_back();
    for (const std::size_t row : rows) {
      tally.add({scored.predictions().row(row), std::span(scored.labels).subspan(row, 1), scored.classes});
    }
  }
  Random random(scored.labels.size());
  std::vector<ClassScores> resamples(kResamples);
  for (ClassScores& scores : resamples) {
    ClassTally drawn;
    for (std::size_t draw = 0; draw < tallies.size(); ++draw) drawn.add(tallies[random.below(tallies.size())]);
    scores = drawn.scores();
  }
  return resamples;
}

/// The interval is centred on the figure itself, since resampling biases ECE upward.
Estimate bootstrap_estimate(const ClassScores& scores, std::vector<ClassScores>& resamples,
                            double ClassScores::* figure) {
  std::ranges::sort(resamples, {}, figure);
  const std::size_t tail = resamples.size() / 40;
  const double shift = scores.*figure - resamples[resamples.size() / 2].*figure;
  return {scores.*figure, std::max(0.0, resamples[tail].*figure + shift),
          resamples[resamples.size() - 1 - tail].*figure + shift};
}

}  // namespace

std::optional<Quality> measure_quality(const ScoredItems& scored) {
  RowsByGroup groups;
  for (std::size_t row = 0; row < scored.labels.size(); ++row) groups[scored.groups[row]].push_back(row);
  if (groups.size() < kFewestScoredItems) return std::nullopt;

  const ClassScores scores = score_classes(scored.predictions());
  const std::vector<int> predicted = likeliest_classes(scored.predictions());
  std::vector<ClassScores> resamples = bootstrap_scores(scored, groups);
  Quality quality{.accuracy = scores.accuracy,
                  .classes = score_each_class(scored, predicted),
                  .brier = bootstrap_estimate(scores, resamples, &ClassScores::brier),
                  .nll = bootstrap_estimate(scores, resamples, &ClassScores::nll),
                  .ece = bootstrap_estimate(scores, resamples, &ClassScores::ece),
                  .reliability = scores.bins,
                  .class_set_threshold = conformal_threshold(class_set_scores(scored.predictions()), kClassSetAlpha)};

  const auto commonest =
      std::ranges::max_element(quality.classes, {}, [](const ClassQuality& of) { return of.recall.trials; });
  quality.baseline_accuracy = static_cast<double>(commonest->recall.trials) / static_cast<double>(predicted.size());
  const auto is_missed = [](const ClassQuality& of) {
    return of.recall.trials >= kFewestOfAClass && of.recall.value == 0;
  };
  quality.evidence = {
      .accuracy = scores.accuracy.value,
      .effective_items = effective_items(scored, groups),
      .lead_over_baseline = lead_over(static_cast<int>(commonest - quality.classes.begin()), scored, predicted, groups),
      .misses_a_class = std::ranges::any_of(quality.classes, is_missed)};
  quality.accuracy.lower = wilson_bound(scores.accuracy.value, quality.evidence.effective_items, -kZ95);
  quality.accuracy.upper = wilson_bound(std::min(scores.accuracy.value + scored.understated_by, 1.0),
                                        quality.evidence.effective_items, kZ95);
  return quality;
}

}  // namespace leadline::planner
