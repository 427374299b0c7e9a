#include <cmath>
#include <string>
#include <vector>

#include <catch2/catch.hpp>

#include "planner/calibration/calibration.hpp"
#include "planner/calibration/simulated_curve.hpp"

namespace leadline::planner {

TEST_CASE("a heteroscedastic network recovers the curve and its noise") {
  const std::string model = GENERATE("ensemble", "bagging", "dropout", "variational", "mcmc");
  const std::string loss = GENERATE("nll", "beta_nll");
  CAPTURE(model, loss);
  const CalibrationOptions options{.model = model, .loss = loss};
  if (model == "mcmc" && loss == "beta_nll") {
    CHECK_THROWS_WITH(Calibration(options), Catch::Contains("planner.loss") && Catch::Contains("mcmc"));
    return;
  }
  const SimulatedCurve camera = simulated_curve("textbook", 0);
  Random random(4);
  std::vector<Placement> placements(400);
  for (Placement& placement : placements) {
    placement.true_mm = random.uniform(300, 3000);
    placement.reading_mm = camera.read(placement.true_mm, random);
  }
  Calibration calibration(options);
  calibration.add(placements);
  const std::vector<double> distances_mm{800, 1400, 2000, 2600};
  const auto estimates = calibration.predict(distances_mm);
  for (std::size_t at = 0; at < distances_mm.size(); ++at) {
    const double noise_mm = camera.noise_mm(distances_mm[at]);
    // These two train under noise in their weights, which their σ then has to explain as well.
    const double own_mm = model == "dropout" || model == "variational" ? 2 * estimates[at].epistemic_mm : 0;
    CHECK(estimates[at].aleatoric_mm > 0.7 * noise_mm);
    CHECK(estimates[at].aleatoric_mm < 1.3 * std::hypot(noise_mm, own_mm));
    CHECK(estimates[at].error_mm == Approx(camera.error_mm(distances_mm[at])).margin(0.6 * noise_mm));
  }
  CHECK(calibration.r_hat().has_value() == (model == "mcmc"));
}

TEST_CASE("a network calibration runs from its prior under every rule, and a restart gives the same picks") {
  const auto [model, rule] = GENERATE(table<std::string, std::string>({{"ensemble", "auto"},
                                                                       {"bagging", "total"},
                                                                       {"dropout", "information"},
                                                                       {"variational", "epistemic"},
                                                                       {"mcmc", "integrated"}}));
  CAPTURE(model, rule);
  const CalibrationOptions options{.model = model, .rule = rule, .tolerance_mm = 2};
  const SimulatedCurve camera = simulated_curve("stereo", 1);
  Random random(1);
  Calibration calibration(options);
  for (int step = 0; step < 6; ++step) {
    const DistancePick pick = calibration.next().at(0);
    REQUIRE(std::isfinite(pick.score));
    calibration.add({pick.distance_mm, camera.read(pick.distance_mm, random)});
  }
  Calibration restarted(options);
  restarted.add(calibration.placements());
  CHECK(restarted.next().at(0).score == calibration.next().at(0).score);
}

TEST_CASE("a network is least sure where nothing was measured") {
  const std::string model = GENERATE("ensemble", "bagging", "dropout", "variational", "mcmc");
  CAPTURE(model);
  Calibration calibration({.model = model});
  std::vector<Placement> placements(12);
  for (int step = 0; step < 12; ++step) placements[step] = {2500.0 + 40 * step, 2510.0 + 41 * step + step % 3};
  calibration.add(placements);
  const auto estimates = calibration.predict(std::vector<double>{800, 2700});
  CHECK(estimates[0].epistemic_mm > 1.5 * estimates[1].epistemic_mm);
}

TEST_CASE("an ensemble's band covers the true curve about as often as it says") {
  double covered = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const SimulatedCurve camera = simulated_curve(seed % 2 == 0 ? "stereo" : "tof", seed);
    Random random(seed);
    std::vector<Placement> placements(28);
    for (int step = 0; step < 28; ++step)
      placements[step] = {300.0 + 100 * step, camera.read(300.0 + 100 * step, random)};
    Calibration calibration({.model = "ensemble", .seed = seed});
    calibration.add(placements);
    const std::vector<double>& grid_mm = calibration.candidates_mm();
    const auto estimates = calibration.predict(grid_mm);
    for (std::size_t at = 0; at < grid_mm.size(); ++at) {
      const double truth_mm = camera.error_mm(grid_mm[at]);
      covered += (estimates[at].lower_mm < truth_mm && truth_mm < estimates[at].upper_mm) /
                 (12.0 * static_cast<double>(grid_mm.size()));
    }
  }
  CHECK(covered == Approx(0.9).margin(0.1));
}

}  // namespace leadline::planner
