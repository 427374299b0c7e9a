#include <algorithm>
#include <cmath>
#include <vector>

#include <catch2/catch.hpp>

#include "planner/network/losses.hpp"
#include "planner/network/posterior.hpp"
#include "planner/network/r_hat.hpp"
#include "planner/network/variational.hpp"
#include "planner/numeric/parallel.hpp"
#include "tests/support/gradient.hpp"

namespace leadline::planner {
namespace {

constexpr double kGradientTolerance = 2e-3;

/// One output, under Gaussian noise of known size.
Loss known_noise(const std::vector<float>& targets, const std::vector<double>& variances) {
  return [&](const LossBatch& batch) {
    double loss = 0;
    for (std::size_t index = 0; index < batch.rows.size(); ++index) {
      const std::size_t row = batch.rows[index];
      const GaussianTerms terms = gaussian_nll(targets[row] - batch.outputs[index], variances[row]);
      batch.slopes[index] = static_cast<float>(terms.mean_slope);
      loss += terms.value;
    }
    return loss;
  };
}

struct Moments {
  double mean = 0;
  double sd = 0;
};

Moments output_moments(const Posterior& posterior, const std::vector<float>& input) {
  Pass pass;
  double sum = 0;
  double squares = 0;
  for (const Weights& member : posterior.members()) {
    const double output = pass.forward(posterior.mlp(), member, {input.data(), 1, input.size()})[0];
    sum += output;
    squares += output * output;
  }
  const auto count = static_cast<double>(posterior.members().size());
  return {sum / count, std::sqrt(squares / count - sum * sum / count / count)};
}

std::vector<float> textbook_bumps(double metres) {
  std::vector<float> bumps(25);
  for (int k = 0; k < 25; ++k) bumps[k] = static_cast<float>(std::exp(-std::pow(metres - k / 8.0, 2) / 0.08));
  return bumps;
}

}  // namespace

TEST_CASE("losses have their defining values") {
  const GaussianTerms beta = gaussian_nll(1, 4, 0.5);
  CHECK(beta.mean_slope == Approx(-0.5));
  CHECK(beta.variance_slope == Approx(0.1875));

  const std::vector<float> target{3};
  const double sd = std::log(2.0) + 0.2;
  CHECK(test::loss_value(heteroscedastic(target, {.noise_floor = 0.2}), 1, {1, 0}) ==
        Approx(std::log(sd) + 4 / (2 * sd * sd)));

  const std::vector<int> label{1};
  CHECK(test::loss_value(cross_entropy(label), 1, {std::log(3.0F)}) == Approx(-std::log(0.75)));
  CHECK(test::loss_value(cross_entropy(label), 1, {500, -500, 0}) == Approx(1000));

  // p = 0.6 and c = 0.8. Half of the rows get the hint.
  std::vector<double> values;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    HintPrice price;
    values.push_back(
        test::loss_value(learnt_confidence(label, price), 1, {0, std::log(1.5F), std::log(4.0F)}, {}, Random(seed)));
    REQUIRE(price.lambda == Approx(0.1 / 1.01));
  }
  CHECK(std::ranges::min(values) == Approx(0.407977));
  CHECK(std::ranges::max(values) == Approx(-std::log(0.6) - 0.1 * std::log(0.8)));
  CHECK(std::ranges::count(values, std::ranges::min(values)) == Approx(100).margin(20));
  HintPrice price;
  test::loss_value(learnt_confidence(label, price), 1, {0, 0, 0});
  CHECK(price.lambda == Approx(0.1 / 0.99));
}

TEST_CASE("losses' gradients agree with central differences") {
  const std::vector<int> two{0, 1, 1, 0, 1, 0};
  const std::vector<int> three{0, 1, 2, 2, 1, 0};
  const std::vector<float> targets{0.5, -1, 2, 0, 1, -0.5};
  CHECK(test::loss_gradient_error(cross_entropy(two), 1) < kGradientTolerance);
  CHECK(test::loss_gradient_error(cross_entropy(three), 3) < kGradientTolerance);
  CHECK(test::loss_gradient_error(cross_entropy(three), 3, 0, 0.3F) < kGradientTolerance);
  CHECK(test::loss_gradient_error(heteroscedastic(targets, {.noise_floor = 0.2}), 2) < kGradientTolerance);
  const auto at_fixed_price = [&](const LossBatch& batch) {
    HintPrice price;
    return learnt_confidence(three, price)(batch);
  };
  CHECK(test::loss_gradient_error(at_fixed_price, 4) < kGradientTolerance);
}

TEST_CASE("beta-NLL's slopes are those of the NLL with each row's weight held constant") {
  const std::vector<float> targets{0.5, -1};
  const std::vector<float> outputs{0.2F, 1.5F, 0.3F, -1};
  const std::array<double, 2> sds{noise_sd(outputs[1], 0.2), noise_sd(outputs[3], 0.2)};
  const auto weighted_nll = [&](std::span<const float> at, std::span<float> slopes) {
    Random random(1);
    heteroscedastic(targets, {.noise_floor = 0.2, .beta = 0.5})({first_rows(2), at, slopes, {}, {}, random});
    double loss = 0;
    for (const std::size_t row : {0, 1}) {
      const double variance = std::pow(noise_sd(at[2 * row + 1], 0.2), 2);
      loss += 2 * sds[row] / (sds[0] + sds[1]) * gaussian_nll(targets[row] - at[2 * row], variance).value;
    }
    return loss;
  };
  CHECK(test::gradient_error(weighted_nll, outputs) < kGradientTolerance);
}

TEST_CASE("the variational objective has the right KL and gradient") {
  Random random(3);
  const auto rows = first_rows(4);
  const auto inputs = test::normal_floats(8, random);
  const auto objective = [&](const Mlp& mlp, const Loss& loss, const Weights& prior_sd) {
    return VariationalObjective(Objective(mlp, {{inputs.data(), 4, 2}, loss}, batches_of(rows, 4), random), prior_sd,
                                4);
  };

  const Weights unit_prior(3, 1);
  Weights gradient(6);
  const auto no_loss = [](const LossBatch&) { return 0.0; };
  const Weights three_alike{0.5, 0.5, 0.5, -3, -3, -3};
  CHECK(objective(Mlp({2, 1}), no_loss, unit_prior)(three_alike, unit_prior, gradient) == Approx(3 * 2.650572 / 4));

  const Mlp mlp({2, 3, 1});
  const Weights prior_sd = mlp.he_sd(2);
  const std::vector<int> labels{0, 1, 1, 0};
  const auto noise = test::normal_floats(mlp.size(), random);
  auto elbo = objective(mlp, cross_entropy(labels), prior_sd);
  CHECK(test::gradient_error([&](auto parameters, auto slopes) { return elbo(parameters, noise, slopes); },
                             test::normal_floats(2 * mlp.size(), random)) < kGradientTolerance);
}

TEST_CASE("MCMC and the variational fit find the exact posterior of the textbook camera") {
  std::vector<float> inputs;
  std::vector<double> variances;
  for (const double metres : {0.6, 1.0, 1.4, 1.8}) {
    std::ranges::copy(textbook_bumps(metres), std::back_inserter(inputs));
    variances.push_back(std::pow(0.5 + 1.2 * metres * metres, 2));
  }
  const std::vector<float> errors_mm{5, 3, -2, -8};
  const TrainingData data{{inputs.data(), 4, 25}, known_noise(errors_mm, variances)};
  PosteriorOptions options{.mlp = Mlp({25, 1}), .prior_sd = Weights(26, 6), .members = 8000, .transitions = 10000};
  options.prior_sd.back() = 10;
  const std::vector<std::pair<double, Moments>> exact{
      {0.8, {4.6013, 3.3852}}, {1.4, {-1.9983, 2.7197}}, {2.8, {-0.2807, 11.3293}}};

  const auto mcmc = hamiltonian_posterior(options);
  mcmc->fit(data, Random(1));
  CHECK(*mcmc->r_hat() < 1.01);
  for (const auto& [metres, truth] : exact) {
    const Moments found = output_moments(*mcmc, textbook_bumps(metres));
    CHECK(found.mean == Approx(truth.mean).margin(0.06 * truth.sd));
    CHECK(found.sd == Approx(truth.sd).epsilon(0.05));
  }

  // Independent Gaussians can have the exact mean. Their best variances are the inverses of the precision's diagonal.
  options.descent = {.steps = 30000, .rate = 0.03F, .last_rate = 0};
  const auto variational = variational_posterior(options);
  variational->fit(data, Random(1));
  for (const auto& [metres, truth] : exact) {
    std::vector<float> basis = textbook_bumps(metres);
    const Moments found = output_moments(*variational, basis);
    basis.push_back(1);
    double variance = 0;
    for (std::size_t k = 0; k < basis.size(); ++k) {
      double precision = std::pow(options.prior_sd[k], -2);
      for (std::size_t row = 0; row < 4; ++row)
        precision += std::pow(k < 25 ? inputs[25 * row + k] : 1, 2) / variances[row];
      variance += basis[k] * basis[k] / precision;
    }
    CHECK(found.mean == Approx(truth.mean).margin(0.1 * truth.sd));
    CHECK(found.sd == Approx(std::sqrt(variance)).epsilon(0.08));
  }
}

TEST_CASE("R-hat notices chains that disagree, drift or stick") {
  Random random(1);
  std::vector<std::vector<float>> chains;
  while (chains.size() < 4) chains.push_back(test::normal_floats(400, random));
  CHECK(split_r_hat(chains) == Approx(1).margin(0.01));
  auto apart = chains;
  for (float& draw : apart[0]) draw += 2;
  CHECK(split_r_hat(apart) > 1.2);
  for (auto& chain : chains) {
    for (std::size_t draw = 0; draw < chain.size(); ++draw) chain[draw] += static_cast<float>(draw) / 100;
  }
  CHECK(split_r_hat(chains) > 1.2);
  CHECK(split_r_hat(std::vector(4, std::vector<float>(10, 1))) > 10);
}

TEST_CASE("every posterior learns from an update, and is the same on any number of threads") {
  const auto make = GENERATE(as<PosteriorMaker>{}, deep_ensemble, bagged_ensemble, monte_carlo_dropout,
                             variational_posterior, hamiltonian_posterior);
  std::vector<float> inputs(40, 1);
  std::vector<int> labels(40, 1);
  std::fill_n(labels.begin(), 4, 0);
  const auto learn = [&](unsigned threads) {
    limit_threads(threads);
    const auto posterior = make({.mlp = Mlp({1, 8, 1}), .members = 8, .descent = {200, 0.05F}, .transitions = 20});
    posterior->fit({{inputs.data(), 4, 1}, cross_entropy(labels)}, Random(1));
    CHECK(output_moments(*posterior, {1}).mean < -0.3);
    for (std::size_t rows = 5; rows <= 40; ++rows) {
      posterior->update({{inputs.data(), rows, 1}, cross_entropy(labels)}, Random(rows));
    }
    CHECK(output_moments(*posterior, {1}).mean > 1);
    limit_threads(0);
    return posterior->members();
  };
  CHECK(learn(1) == learn(3));
}

}  // namespace leadline::planner
