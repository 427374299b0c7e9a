#include <algorithm>
#include <cmath>
#include <set>

#include <catch2/catch.hpp>

#include "planner/labeling/quality/scoring.hpp"
#include "planner/labeling/quality/stopping.hpp"
#include "tests/support/pools.hpp"

namespace leadline::planner {
namespace {

/// Adds `count` items of class `truth`, each predicted as `said`, and each `copies` times.
void add_scored(ScoredItems& scored, std::size_t count, int truth, int said, std::size_t copies = 1) {
  for (std::size_t row = 0; row < count * copies; ++row) {
    for (std::size_t k = 0; k < scored.classes; ++k) scored.probabilities.push_back(std::cmp_equal(k, said) ? 1 : 0);
    scored.groups.push_back(scored.labels.size() - row % copies);
    scored.labels.push_back(truth);
  }
}

TEST_CASE("Quality gives each class's recall and precision, and counts copies once") {
  ScoredItems scored;
  add_scored(scored, 15, 0, 0, 4);
  add_scored(scored, 3, 1, 1, 4);
  add_scored(scored, 1, 1, 0, 4);
  CHECK_FALSE(measure_quality(scored));
  add_scored(scored, 1, 1, 0, 4);
  const Quality quality = measure_quality(scored).value();
  CHECK(quality.accuracy.trials == 80);
  CHECK(quality.accuracy.lower == Approx(proportion(18, 20).lower));
  CHECK(quality.baseline_accuracy == Approx(0.75));
  CHECK(quality.classes[1].recall.value == Approx(0.6));
  CHECK(quality.classes[0].precision.value == Approx(15.0 / 17));
  CHECK(quality.evidence.lead_over_baseline == Approx(std::sqrt(3)));
}

TEST_CASE("No target is reached by naming the commonest class, or while a class is overlooked") {
  ScoredItems scored{.classes = 3};
  const auto reached = [&] { return has_reached(measure_quality(scored).value().evidence, 0.8); };
  add_scored(scored, 190, 0, 0);
  add_scored(scored, 4, 2, 0);
  CHECK_FALSE(reached());
  add_scored(scored, 10, 1, 1);
  CHECK(reached());
  add_scored(scored, 1, 2, 0);
  CHECK_FALSE(reached());
}

TEST_CASE("The order of audits is uniform, and is the same however far it has been read or the pool has grown") {
  const auto any = [](std::size_t) { return true; };
  Auditor grown(3, false);
  const std::vector<std::size_t> small = grown.draw(50, 10'000, any);
  const std::vector<std::size_t> all = grown.draw(20'000, 20'000, any);
  CHECK(std::set(all.begin(), all.end()).size() == 20'000);
  CHECK(Auditor(3, false).draw(50, 20'000, [](std::size_t item) { return item < 10'000; }) == small);
  const auto newer = std::ranges::count_if(std::span(all).first(1000), [](std::size_t item) { return item >= 10'000; });
  CHECK(newer == Approx(500).margin(50));
}

TEST_CASE("An object that has no labels is trusted less, by an exported model too") {
  std::size_t row = 0;
  test::MadeUpPool pool(480, 2, Random(1), [&](std::span<float> x, Random&) {
    const std::size_t object = row++ / 40;
    x[0] = static_cast<float>(object);
    return (x[1] > 0) == Random(object).chance(0.5);
  });
  for (std::uint32_t item = 0; item < 480; ++item) pool.objects.push_back(item / 40);
  test::AnsweredLearner campaign({}, pool);
  campaign.run(30, 5);
  const std::vector<float> rows{3, 1, 3.01F, 1};
  const Predictions predicted = campaign.learner.predict(rows);
  CHECK(predicted.confidence[0] > 0.85);
  CHECK(predicted.confidence[1] < 0.75);
  CHECK(Predictor(campaign.learner.save()).predict(rows).probabilities == predicted.probabilities);
}

}  // namespace
}  // namespace leadline::planner
