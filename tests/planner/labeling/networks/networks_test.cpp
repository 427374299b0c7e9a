#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "planner/labeling/learner.hpp"
#include "planner/labeling/textbook_grasp.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {
namespace {

std::vector<float> uniform_grasps(std::size_t count, Random& random) {
  std::vector<float> grasps(2 * count);
  for (float& error : grasps) error = static_cast<float>(random.uniform(-1, 1));
  return grasps;
}

double share_asked(const Predictions& predictions) {
  const auto asked = std::ranges::count(predictions.grounds, "ask", verdict_name);
  return static_cast<double>(asked) / static_cast<double>(predictions.grounds.size());
}

}  // namespace

TEST_CASE("every labeling model learns the textbook grasp, and asks about what it has not seen") {
  const std::string model(GENERATE(from_range(labeling_model_names())));
  const std::uint64_t seed = GENERATE(1, 2);
  CAPTURE(model, seed);
  Random random(seed);
  const std::vector<float> pool = uniform_grasps(1000, random);
  Learner learner({.model = model, .seed = seed}, 2);
  learner.add_items(pool);
  for (std::size_t item = 0; item < 200; ++item) {
    learner.add_label({item, random.chance(textbook_grasp_success(pool[2 * item], pool[2 * item + 1]))});
  }

  const std::vector<float> ordinary = uniform_grasps(2000, random);
  const Predictions near = learner.predict(ordinary);
  double accuracy = 0;
  for (std::size_t row = 0; row < 2000; ++row) {
    const double success = textbook_grasp_success(ordinary[2 * row], ordinary[2 * row + 1]);
    accuracy += (near.probabilities[2 * row + 1] > 0.5 ? success : 1 - success) / 2000;
  }
  CHECK(accuracy >= 0.76);
  CHECK(share_asked(near) < 0.15);

  std::vector<float> ring;
  for (int degrees = 0; degrees < 360; ++degrees) {
    const float angle = static_cast<float>(degrees) * std::numbers::pi_v<float> / 180;
    ring.insert(ring.end(), {3 * std::cos(angle), 3 * std::sin(angle)});
  }
  CHECK(share_asked(learner.predict(ring)) >= 0.95);
  CHECK(learner.r_hat().has_value() == (model == "mcmc"));
  CHECK(learner.r_hat().value_or(1) < 1.2);
}

TEST_CASE("network classifiers take three classes from the first label on") {
  const std::string model = GENERATE("ensemble", "bagging", "dropout", "variational", "mcmc", "confidence");
  CAPTURE(model);
  Random random(1);
  std::vector<float> pool(90);
  for (std::size_t item = 0; item < pool.size(); ++item)
    pool[item] = static_cast<float>(item % 3 + random.normal() / 8);
  Learner learner({.model = model, .classes = 3}, 1);
  learner.add_items(pool);
  for (std::size_t item = 0; item < 60; ++item) {
    learner.add_label({item, static_cast<int>(item % 3)});
    if (item < 3)
      CHECK(learner.pick({.count = 2, .available = [&](std::size_t other) { return other > item; }}).size() == 2);
  }
  const Predictions predictions = learner.predict(std::vector<float>{0, 1, 2});
  for (const std::size_t label : {0, 1, 2}) CHECK(predictions.probabilities[4 * label] > 0.6);
}

TEST_CASE("learnt confidence is low where the outcome is a toss-up, and its one member cannot serve BALD") {
  Random random(1);
  const std::vector<float> pool = uniform_grasps(600, random);
  Learner learner({.model = "confidence"}, 2);
  learner.add_items(pool);
  for (std::size_t item = 0; item < 600; ++item) {
    learner.add_label({item, random.chance(textbook_grasp_success(pool[2 * item], pool[2 * item + 1]))});
  }
  const auto confidence = learner.predict(std::vector<float>{0.5, 0.5, 0.95F, 0.95F}).learnt_confidence;
  CHECK(confidence[0] < confidence[1] - 0.2);
  double hints = 0;
  for (const float trust : learner.predict(pool).learnt_confidence) hints -= std::log(trust) / 600;
  CHECK(hints == Approx(0.3).margin(0.1));
  CHECK_THROWS_WITH(Learner({.model = "confidence", .rule = "bald"}, 2), Catch::Contains("bald"));
}

}  // namespace leadline::planner
