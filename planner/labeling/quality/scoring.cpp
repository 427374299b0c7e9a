#include "planner/labeling/quality/scoring.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <set>
#include <unordered_map>

#include "planner/labeling/beliefs.hpp"
#include "planner/labeling/copies.hpp"
#include "planner/labeling/models.hpp"

namespace leadline::planner {
namespace {

/// Enough of the pool to show how far apart its items usually are.
constexpr std::size_t kSampledItems = 2048;

using Groups = std::span<const std::uint32_t>;

/// Row-major probabilities, from a model of the snapshot's kind that learns only the `chosen` examples.
std::vector<double> stand_in_predictions(const Snapshot& known, std::span<const std::uint32_t> chosen, Rows rows) {
  const std::size_t classes = known.examples.classes;
  std::vector<double> probabilities(rows.count * classes, 1 / static_cast<double>(classes));
  if (chosen.empty()) return probabilities;
  const std::vector<float> features = known.examples.rows.gather(chosen);
  std::vector<int> labels(chosen.size());
  std::ranges::transform(chosen, labels.begin(), [&](std::uint32_t example) { return known.examples.labels[example]; });
  const std::unique_ptr<Classifier> model = classifier_kind(known.options.model).make();
  model->fit({Rows::of(features, rows.width), labels, classes}, Random(known.options.seed).fork(4).fork(chosen.size()));
  std::ranges::copy(by_rows(consensus(believe_all(*model, rows))), probabilities.begin());
  return probabilities;
}

/// The groups of near copies of the examples, and then of the rows `outside` the pool.
std::vector<std::uint32_t> group_examples(const Snapshot& known, std::span<const float> outside = {}) {
  const Rows examples = known.examples.rows;
  std::vector<float> values(examples.values().begin(), examples.values().end());
  values.insert(values.end(), outside.begin(), outside.end());
  const std::size_t wanted = values.size() / examples.width;
  values.insert(values.end(), known.unlabelled.begin(), known.unlabelled.end());
  const Rows rows = Rows::of(values, examples.width);
  std::vector<int> labels(rows.count, -1);
  std::ranges::copy(known.examples.labels, labels.begin());
  std::vector<std::uint32_t> groups = group_near_copies(rows, {}, labels);
  groups.resize(wanted);
  return groups;
}

/// Deals the groups of `rows` into folds, and predicts each fold without the examples in its groups.
std::vector<double> cross_fit(const Snapshot& known, Groups example_groups, Rows rows, Groups row_groups) {
  constexpr double kLeftOutShare = 0.12;  // A stand-in that lacks more of the labels is noticeably worse.
  constexpr std::size_t kMostFolds = 5;
  std::unordered_map<std::uint32_t, std::size_t> turns;
  for (const std::uint32_t group : row_groups) turns.try_emplace(group, turns.size());
  const auto left_out = std::ranges::count_if(example_groups, [&](std::uint32_t of) { return turns.contains(of); });
  const double needed = static_cast<double>(left_out) / (kLeftOutShare * static_cast<double>(example_groups.size()));
  const std::size_t folds = std::min(1 + static_cast<std::size_t>(needed), kMostFolds);

  const std::size_t classes = known.examples.classes;
  std::vector<double> probabilities(rows.count * classes);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    const auto places = [&](Groups groups, bool inside) {
      std::vector<std::uint32_t> found;
      for (std::uint32_t place = 0; place < groups.size(); ++place) {
        const auto turn = turns.find(groups[place]);
        if ((turn != turns.end() && turn->second % folds == fold) == inside) found.push_back(place);
      }
      return found;
    };
    const std::vector<std::uint32_t> scored = places(row_groups, true);
    const std::vector<double> predicted =
        stand_in_predictions(known, places(example_groups, false), Rows::of(rows.gather(scored), rows.width));
    for (std::size_t row = 0; row < scored.size(); ++row) {
      std::copy_n(&predicted[row * classes], classes, &probabilities[scored[row] * classes]);
    }
  }
  return probabilities;
}

/// Whether a forecast was so sure and so wrong that no pick would have gone there.
bool is_surprise(std::span<const double> forecast, int label) {
  constexpr double kSureOdds = 3;  // Of the likeliest class against the next.
  const double top = std::ranges::max(forecast);
  if (forecast[label] == top) return false;
  return std::ranges::count_if(forecast, [&](double probability) { return kSureOdds * probability >= top; }) == 1;
}

}  // namespace

ScoredItems score_audits(Learner& learner, std::span<const Audit> audits) {
  const Snapshot known = learner.snapshot(kSampledItems);
  const std::size_t classes = known.examples.classes;
  ScoredItems scored{.classes = classes, .cross_fitted_on = known.items.size()};
  if (audits.empty()) return scored;
  std::unordered_map<std::size_t, std::uint32_t> example_of;
  for (std::uint32_t example = 0; example < known.items.size(); ++example) example_of[known.items[example]] = example;
  const std::vector<std::uint32_t> groups = group_examples(known);
  std::vector<std::uint32_t> examples;
  for (const Audit& audit : audits) {
    examples.push_back(example_of.at(audit.item));
    scored.labels.push_back(known.examples.labels[examples.back()]);
    scored.groups.push_back(groups[examples.back()]);
  }
  const Rows rows = known.examples.rows;
  scored.probabilities = cross_fit(known, groups, Rows::of(rows.gather(examples), rows.width), scored.groups);

  for (std::size_t row = 0; row < audits.size(); ++row) {
    const std::span now = std::span(scored.probabilities).subspan(row * classes, classes);
    std::vector<double> forecast = audits[row].forecast;
    forecast.resize(classes);  // A class may have been added since.
    const int label = scored.labels[row];
    if (!is_surprise(forecast, label) || now[label] <= forecast[label]) continue;
    scored.mended += likeliest_class(now) == label;
    std::ranges::copy(forecast, now.begin());
  }
  return scored;
}

ScoredItems score_held_out(Learner& learner, std::span<const float> features, std::span<const int> labels) {
  constexpr double kHarmlessShare = 0.02;  // A few rows lie beside a labelled one by chance.
  const Snapshot known = learner.snapshot(kSampledItems);
  std::vector<float> rows;
  known.scaling.append(features, rows);
  const std::vector<std::uint32_t> groups = group_examples(known, rows);
  const Groups example_groups = Groups(groups).first(known.items.size());
  ScoredItems scored{.classes = known.examples.classes,
                     .labels = {labels.begin(), labels.end()},
                     .groups = {groups.begin() + std::ssize(example_groups), groups.end()}};
  const std::set<std::uint32_t> learnt(example_groups.begin(), example_groups.end());
  const auto copied = std::ranges::count_if(scored.groups, [&](std::uint32_t group) { return learnt.contains(group); });
  if (static_cast<double>(copied) > kHarmlessShare * static_cast<double>(labels.size())) {
    scored.probabilities = cross_fit(known, example_groups, Rows::of(rows, known.examples.rows.width), scored.groups);
    scored.cross_fitted_on = known.items.size();
  } else {
    const std::vector<float> probabilities = learner.probabilities(features);
    scored.probabilities.assign(probabilities.begin(), probabilities.end());
  }
  return scored;
}

double gain_since(Learner& learner, std::size_t earlier) {
  const Snapshot known = learner.snapshot(kSampledItems);
  const Rows rows = Rows::of(known.sample, known.examples.rows.width);
  std::vector<std::uint32_t> examples(known.items.size());
  std::iota(examples.begin(), examples.end(), 0);
  const std::vector<double> before = stand_in_predictions(known, std::span(examples).first(earlier), rows);
  const std::vector<double> after = stand_in_predictions(known, examples, rows);
  const std::size_t classes = known.examples.classes;
  double gain = 0;
  for (std::size_t row = 0; row < rows.count; ++row) {
    const std::span now = std::span(after).subspan(row * classes, classes);
    gain += std::ranges::max(now) - now[likeliest_class(std::span(before).subspan(row * classes, classes))];
  }
  return gain / static_cast<double>(rows.count);
}

}  // namespace leadline::planner
