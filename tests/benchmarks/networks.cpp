#include "planner/labeling/networks/networks.hpp"

#include <vector>

#include "planner/assessment/conformal.hpp"
#include "planner/assessment/temperature.hpp"
#include "planner/labeling/information.hpp"
#include "planner/labeling/textbook_grasp.hpp"
#include "planner/network/losses.hpp"
#include "planner/network/posterior.hpp"
#include "planner/numeric/parallel.hpp"
#include "tests/benchmarks/benchmark.hpp"
#include "tests/support/gradient.hpp"

namespace leadline::bench {
namespace {

/// The `ensemble` model's forward pass and BALD: five [16, 64, 64, 1] networks.
void time_ensemble_scores(Stopwatch& watch) {
  planner::Random random(1);
  const std::vector<float> features = test::normal_floats(16'000'000, random);
  const auto pool = planner::Rows::of(features, 16);
  std::vector<int> labels(300);
  for (std::size_t row = 0; row < labels.size(); ++row) labels[row] = pool[row][0] * pool[row][1] + pool[row][2] > 0;
  const auto ensemble = planner::make_ensemble_classifier();
  ensemble->fit({pool.slice(0, labels.size()), labels}, random);
  constexpr std::size_t kBlock = 250;
  std::vector<std::vector<float>> scores(pool.count / kBlock);
  watch.time(5, [&] {
    planner::parallel_for(scores.size(), [&](std::size_t block) {
      scores[block] = planner::split_entropy(ensemble->believe(pool.slice(block * kBlock, kBlock))).epistemic;
    });
  });
}

/// Five [2, 16, 16, 1] networks, 1,500 full-batch Adam steps each.
void time_ensemble_training(Stopwatch& watch) {
  planner::Random random(1);
  std::vector<float> grasps(600);
  for (float& error : grasps) error = static_cast<float>(random.uniform(-1, 1));
  std::vector<int> held(300);
  for (std::size_t row = 0; row < held.size(); ++row) {
    held[row] = random.chance(planner::textbook_grasp_success(grasps[2 * row], grasps[2 * row + 1]));
  }
  const auto ensemble =
      planner::deep_ensemble({.mlp = planner::Mlp({2, 16, 16, 1}), .descent = {.steps = 1500}, .batch_size = 300});
  watch.time(9, [&] { ensemble->fit({{grasps.data(), 300, 2}, planner::cross_entropy(held)}, random); });
}

/// Scores, the temperature, scores after it on held-out halves, and the conformal threshold.
void time_assessment(Stopwatch& watch) {
  planner::Random random(1);
  std::vector<int> labels(1'000'000);
  std::vector<double> probabilities;
  for (int& label : labels) {
    const double logit = 2 * random.normal();
    label = random.chance(planner::logistic(logit));
    probabilities.insert(probabilities.end(), {0, 2.5 * logit});
  }
  planner::softmax_rows(probabilities, 2);
  watch.time(9, [&] {
    planner::assess_temperature({probabilities, labels});
    planner::conformal_threshold(planner::class_set_scores({probabilities, labels}), 0.1);
  });
}

const Row ensemble_scores("library/ensemble-scores/1M-candidates", time_ensemble_scores);
const Row ensemble_training("library/ensemble-training/300-samples", time_ensemble_training);
const Row assessment("library/assess/1M-rows", time_assessment);

}  // namespace
}  // namespace leadline::bench
