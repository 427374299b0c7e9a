#include "planner/labeling/information.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include <catch2/catch.hpp>

#include "planner/labeling/beliefs.hpp"
#include "planner/labeling/rules.hpp"

namespace leadline::planner {
namespace {

/// One row of two classes, with a member for each chance of the second.
Beliefs one_row(const std::vector<float>& chances) {
  Beliefs beliefs(chances.size(), 2, 1);
  for (std::size_t member = 0; member < chances.size(); ++member) {
    *beliefs.of(member, 0) = 1 - chances[member];
    *beliefs.of(member, 1) = chances[member];
  }
  return beliefs;
}

Beliefs random_beliefs(std::size_t members, std::size_t classes, std::size_t rows, Random& random) {
  Beliefs beliefs(members, classes, rows);
  for (float& logit : beliefs.values) logit = static_cast<float>(2 * random.normal());
  softmax(beliefs);
  return beliefs;
}

/// By listing every outcome, in double precision.
double joint_entropy(const Beliefs& beliefs, const std::vector<std::size_t>& rows) {
  double entropy = 0;
  const auto outcomes = static_cast<std::size_t>(std::pow(beliefs.classes, rows.size()));
  for (std::size_t outcome = 0; outcome < outcomes; ++outcome) {
    double chance = 0;
    for (std::size_t member = 0; member < beliefs.members; ++member) {
      double product = 1 / static_cast<double>(beliefs.members);
      std::size_t digits = outcome;
      for (const std::size_t row : rows) {
        product *= beliefs.of(member, digits % beliefs.classes)[row];
        digits /= beliefs.classes;
      }
      chance += product;
    }
    entropy -= chance * std::log(chance);
  }
  return entropy;
}

}  // namespace

TEST_CASE("the information rules give their published values") {
  const Beliefs opposed = one_row({0.9F, 0.1F});
  CHECK(split_entropy(opposed).epistemic[0] == Approx(0.368064).margin(1e-6));
  CHECK(split_entropy(opposed).aleatoric[0] == Approx(std::numbers::ln2 - 0.368064).margin(1e-6));
  CHECK(split_entropy(one_row({0.5F, 0.5F})).epistemic[0] == Approx(0).margin(1e-6));
  CHECK(split_entropy(one_row({0, 1})).epistemic[0] == Approx(std::numbers::ln2).margin(1e-6));
  CHECK(predictive_information(opposed, opposed)[0] == Approx(0.221754).margin(1e-6));

  BatchInformation batch(2, Random(1));
  const float first = batch.gains(opposed)[0];
  batch.add(opposed, 0);
  CHECK(first + batch.gains(opposed)[0] == Approx(0.514375).margin(2e-6));

  CHECK(labeling_rule("margin").score(one_row({0.9F, 0.5F}))[0] == Approx(0.6));
  CHECK(labeling_rule("entropy").score(opposed)[0] == Approx(std::numbers::ln2));
}

TEST_CASE("BALD over draws of a probit model agrees with Houlsby's closed form") {
  const auto normal_cdf = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  const auto closed_form_bits = [&](double mean, double variance) {
    const double c2 = std::numbers::pi * std::numbers::ln2 / 2;
    const double p = normal_cdf(mean / std::sqrt(1 + variance));
    return -p * std::log2(p) - (1 - p) * std::log2(1 - p) -
           std::sqrt(c2 / (variance + c2)) * std::exp(-mean * mean / (2 * (variance + c2)));
  };
  REQUIRE(closed_form_bits(0, 1) == Approx(0.278020).margin(1e-6));

  const auto [mean, variance] = GENERATE(std::pair(0.0, 1.0), std::pair(1.0, 4.0), std::pair(2.0, 1e-6));
  Random random(1);
  std::vector<float> chances(20'000);
  for (float& chance : chances) chance = static_cast<float>(normal_cdf(mean + std::sqrt(variance) * random.normal()));
  const double bits = split_entropy(one_row(chances)).epistemic[0] / std::numbers::ln2;
  CHECK(bits == Approx(closed_form_bits(mean, variance)).margin(0.01));
  CHECK(bits >= 0);  // Where the closed form is not.
}

TEST_CASE("BatchBALD and EPIG equal their definitions on any shape") {
  const std::size_t classes = GENERATE(2, 3, 5);
  const std::size_t rows = GENERATE(3, 64, 131);
  Random random(classes * rows);
  const Beliefs beliefs = random_beliefs(7, classes, rows, random);
  const std::vector<float> aleatoric = split_entropy(beliefs).aleatoric;
  const std::vector<std::size_t> chosen{0, 2};
  BatchInformation batch(7, random);
  for (const std::size_t row : chosen) batch.add(beliefs, row);
  const std::vector<float> gains = batch.gains(beliefs);
  const std::vector<float> epig = predictive_information(beliefs, select_rows(beliefs, chosen));

  for (std::size_t row = 0; row < rows; ++row) {
    const double gain = joint_entropy(beliefs, {0, 2, row}) - joint_entropy(beliefs, chosen) - aleatoric[row];
    REQUIRE(gains[row] == Approx(gain).margin(1e-5));
    double shared = 0;
    for (const std::size_t target : chosen) {
      shared +=
          joint_entropy(beliefs, {row}) + joint_entropy(beliefs, {target}) - joint_entropy(beliefs, {row, target});
    }
    REQUIRE(epig[row] == Approx(shared / 2).margin(1e-5));
  }
}

TEST_CASE("BatchBALD stays close once its outcomes are sampled") {
  Random random(1);
  const Beliefs beliefs = random_beliefs(20, 3, 8, random);
  std::vector<std::size_t> chosen{0, 1, 2, 3, 4, 5, 6};
  BatchInformation batch(20, random);
  for (const std::size_t row : chosen) batch.add(beliefs, row);
  const double before = joint_entropy(beliefs, chosen);
  chosen.push_back(7);
  const double exact = joint_entropy(beliefs, chosen) - before - split_entropy(beliefs).aleatoric[7];
  CHECK(batch.gains(beliefs)[7] == Approx(exact).epsilon(0.1));
}

TEST_CASE("recentred members are probabilities whose average is the target") {
  Random random(1);
  Beliefs beliefs = random_beliefs(6, 4, 50, random);
  const Beliefs target = random_beliefs(1, 4, 50, random);
  recentre(beliefs, target);
  CHECK_THAT(consensus(beliefs).values, Catch::Approx(target.values).margin(1e-6));
  CHECK(std::ranges::min(beliefs.values) >= 0);
  Beliefs normalised = beliefs;
  normalise(normalised);
  CHECK_THAT(normalised.values, Catch::Approx(beliefs.values).margin(1e-6));
}

}  // namespace leadline::planner
