#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include <catch2/catch.hpp>

#include "planner/assessment/adaptive.hpp"
#include "planner/assessment/conformal.hpp"
#include "planner/assessment/temperature.hpp"
#include "planner/labeling/textbook_grasp.hpp"
#include "planner/network/losses.hpp"
#include "planner/network/training.hpp"

namespace leadline::planner {
namespace {

struct OwnedPredictions {
  std::vector<double> probabilities;
  std::vector<int> labels;

  [[nodiscard]] ClassPredictions view() const { return {probabilities, labels, probabilities.size() / labels.size()}; }
};

/// Labels are drawn from true probabilities, whose logits the model reports times `overconfidence`.
OwnedPredictions overconfident(std::size_t rows, std::size_t classes, double overconfidence) {
  Random random(rows);
  OwnedPredictions made{std::vector<double>(rows * classes), std::vector<int>(rows)};
  for (double& logit : made.probabilities) logit = 1.5 * random.normal();
  softmax_rows(made.probabilities, classes);
  for (std::size_t row = 0; row < rows; ++row) {
    for (double left = random.uniform(); (left -= made.view().row(row)[made.labels[row]]) > 0;) ++made.labels[row];
  }
  apply_temperature(made.probabilities, classes, 1 / overconfidence);
  return made;
}

struct Grasps {
  std::vector<float> errors;
  std::vector<int> held;

  Grasps(std::size_t count, Random random) {
    while (held.size() < count) {
      const auto offset = static_cast<float>(random.uniform(-1, 1));
      const auto approach = static_cast<float>(random.uniform(-1, 1));
      errors.insert(errors.end(), {offset, approach});
      held.push_back(random.chance(textbook_grasp_success(offset, approach)));
    }
  }
};

}  // namespace

TEST_CASE("class scores match a worked example") {
  const OwnedPredictions two{{0.9, 0.1, 0.85, 0.15, 0.3, 0.7, 0, 1}, {0, 1, 1, 1}};
  const ClassScores scores = score_classes(two.view());
  CHECK(scores.accuracy.value == 0.75);
  CHECK(scores.nll == Approx(-std::log(0.9 * 0.15 * 0.7) / 4));
  CHECK(scores.brier == Approx((0.01 + 0.7225 + 0.09) / 4));
  CHECK(scores.ece == Approx((2 * 0.375 + 0.3) / 4));
  CHECK(scores.bins[1].mean_probability == Approx(0.125));
  CHECK(scores.bins[9].frequency.trials == 1);

  const OwnedPredictions three{{0.2, 0.55, 0.25, 0, 0, 1}, {1, 0}};
  CHECK(score_classes(three.view()).ece == Approx((0.45 + 1) / 2));
  CHECK(score_classes(three.view()).nll == Approx(-std::log(0.55 * kZeroProbability) / 2));

  CHECK(proportion(81, 263).lower == Approx(0.2553).margin(1e-4));
  CHECK(proportion(81, 263).upper == Approx(0.3662).margin(1e-4));
  CHECK(proportion(0, 0).upper == 1);
}

TEST_CASE("the fitted temperature minimises the NLL, and undoes a known overconfidence") {
  const auto [rows, classes, factor] =
      GENERATE(table<std::size_t, std::size_t, double>({{30001, 2, 3}, {8000, 7, 0.4}, {5000, 3, 20}}));
  const OwnedPredictions made = overconfident(rows, classes, factor);
  const TemperatureScaling scaling = assess_temperature(made.view());
  CHECK(scaling.temperature == Approx(factor).epsilon(0.05));
  const auto nll_at = [&](double temperature) {
    OwnedPredictions scaled = made;
    apply_temperature(scaled.probabilities, made.view().classes, temperature);
    return score_classes(scaled.view()).nll;
  };
  CHECK(nll_at(scaling.temperature) < nll_at(scaling.temperature * 1.001));
  CHECK(nll_at(scaling.temperature) < nll_at(scaling.temperature / 1.001));
  CHECK(scaling.after->nll == Approx(nll_at(scaling.temperature)).margin(0.002));
  CHECK(scaling.after->accuracy.trials == rows);
}

TEST_CASE("the temperature stays finite on rows that cannot settle it") {
  const auto fitted = [](const OwnedPredictions& made) { return assess_temperature(made.view()).temperature; };
  CHECK(fitted({{0.6, 0.4, 0.4, 0.6}, {0, 1}}) == Approx(kLowestTemperature));
  CHECK(fitted({{0.6, 0.4, 0.4, 0.6}, {1, 0}}) == Approx(kHighestTemperature));
  CHECK(fitted({{0.5, 0.5}, {1}}) == 1);
  CHECK(std::isfinite(fitted({{1, 0, 0, 1}, {0, 1}})));
}

TEST_CASE("the textbook grasp network grows overconfident, and temperature repairs its ECE but not its accuracy") {
  const Mlp mlp({2, 16, 16, 1});
  const Grasps unseen(5000, Random(0));
  const auto rows = first_rows(300);
  const auto assess = [&](const Optimiser& optimiser) {
    OwnedPredictions made{{}, unseen.held};
    Pass pass;
    for (const float logit : pass.forward(mlp, optimiser.parameters(), {unseen.errors.data(), unseen.held.size(), 2})) {
      made.probabilities.insert(made.probabilities.end(), {0, logit});
    }
    softmax_rows(made.probabilities, 2);
    return assess_temperature(made.view());
  };
  double accuracy_lost = 0;
  double ece_before = 0;
  double ece_after = 0;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    Random random(seed);
    const Grasps seen(rows.size(), random.fork(0));
    Objective objective(mlp, {{seen.errors.data(), rows.size(), 2}, cross_entropy(seen.held)},
                        batches_of(rows, rows.size()), random);
    Optimiser optimiser(draw_weights(mlp.he_sd(0.3F), random));
    optimiser.descend({.steps = 100}, std::ref(objective));
    const TemperatureScaling early = assess(optimiser);
    optimiser.descend({.steps = 1400}, std::ref(objective));
    const TemperatureScaling late = assess(optimiser);

    CHECK(early.before.accuracy.value > 0.8);
    CHECK(early.before.nll < 0.45);
    accuracy_lost += (early.before.accuracy.value - late.before.accuracy.value) / 8;
    CHECK(late.before.nll > 0.65);
    CHECK(late.temperature > 2);
    CHECK(late.after->ece < late.before.ece);
    ece_before += late.before.ece;
    ece_after += late.after->ece;
    CHECK(late.after->accuracy.value == late.before.accuracy.value);
  }
  CHECK(accuracy_lost > 0.02);
  CHECK(ece_after < 0.7 * ece_before);
}

TEST_CASE("the conformal rank is exact") {
  const auto threshold = [](std::size_t rows, double alpha) {
    std::vector<double> scores(rows);
    std::iota(scores.rbegin(), scores.rend(), 1);
    return conformal_threshold(scores, alpha);
  };
  CHECK(std::isinf(threshold(8, 0.1)));
  CHECK(threshold(19, 0.1) == 18);
  CHECK(threshold(99, 0.1) == 90);
  CHECK(threshold(149, 0.18) == 123);
  std::size_t wrong = 0;
  for (std::size_t thousandths = 1; thousandths < 1000; ++thousandths) {
    const double alpha = static_cast<double>(thousandths) / 1000;
    wrong += conformal_rows_needed(alpha) != (1000 + thousandths - 1) / thousandths - 1;
    for (const std::size_t rows : {0, 9, 49, 149, 999, 9'999'999}) {
      wrong += conformal_rank(rows, alpha) != ((rows + 1) * (1000 - thousandths) + 999) / 1000;
    }
  }
  CHECK(wrong == 0);
  CHECK_THROWS_AS(conformal_rank(5, 1), std::invalid_argument);
  CHECK_THROWS_AS(conformal_rank(5, NAN), std::invalid_argument);
}

TEST_CASE("conformal coverage averages 1 - alpha under a wrong model, and the normalised score evens it out") {
  // The model misses the curve's ripple, and is wrong by a factor about the noise.
  using Model = Band (*)(double);
  const auto coverage_near_and_far = [](Model model) {
    Random random(5);
    const auto score_at = [&](double z) {
      return model(z).score(0.3 * std::sin(6 * z) + (0.5 + 1.2 * z * z) * random.normal());
    };
    std::array<double, 2> coverage{};
    for (int draw = 0; draw < 3000; ++draw) {
      std::vector<double> scores(19);
      for (double& score : scores) score = score_at(random.uniform(0, 3));
      const double threshold = conformal_threshold(scores, 0.1);
      for (const int far : {0, 1, 0, 1})
        coverage[far] += (score_at(1.5 * (far + random.uniform())) <= threshold) / 6000.0;
    }
    CHECK((coverage[0] + coverage[1]) / 2 == Approx(0.9).margin(0.01));
    return coverage[0] - coverage[1];
  };
  CHECK(coverage_near_and_far([](double) { return Band::absolute(0); }) > 0.15);
  CHECK(std::abs(coverage_near_and_far([](double z) { return Band::normalised(0, 2 + 4.5 * z * z); })) < 0.03);
  coverage_near_and_far([](double z) { return Band::quantile(-9 * z - 3, 9 * z + 3); });

  CHECK(Band::quantile(0, 10).score(4) == -4);
  CHECK(Band::quantile(0, 10).widened(-2).lower == 2);
  CHECK(Band::quantile(0, 10).widened(-7).upper == 5);
}

TEST_CASE("class sets cover 1 - alpha, even for an overconfident model") {
  const OwnedPredictions fitting = overconfident(4000, 5, 3);
  const OwnedPredictions fresh = overconfident(4001, 5, 3);
  const double threshold = conformal_threshold(class_set_scores(fitting.view()), 0.1);
  double covered = 0;
  for (std::size_t row = 0; row < fresh.labels.size(); ++row) {
    covered += static_cast<double>(std::ranges::count(class_set(fresh.view().row(row), threshold), fresh.labels[row]));
  }
  CHECK(covered / 4001 == Approx(0.9).margin(0.02));
}

TEST_CASE("adaptive conformal keeps its coverage through drift, and never clips alpha") {
  AdaptiveConformal stream(0.1, 0.02, 500);
  Random random(1);
  double covered = 0;
  for (int row = 0; row < 5000; ++row) covered += stream.observe(std::abs(random.normal()) * std::exp(row / 300.0));
  CHECK(covered / 5000 == Approx(0.9).margin(0.92 / 100));

  AdaptiveConformal jumpy(0.5, 0.8, 10);
  CHECK(jumpy.observe(1));
  CHECK(jumpy.alpha() == Approx(0.9));
  CHECK(jumpy.observe(1));
  CHECK(jumpy.alpha() == Approx(1.3));
  CHECK_FALSE(jumpy.observe(-1e300));
  CHECK_THROWS_WITH(AdaptiveConformal(0.1, 0.01, 8), Catch::Contains("at least 9"));
}

}  // namespace leadline::planner
