// Each sibling's error is the type's curve plus a departure of its own. The two are fitted in turn.

#include "planner/calibration/auto/fleet.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Eigenvalues>

#include "planner/calibration/auto/fit.hpp"

namespace leadline::planner::curve {
namespace {

constexpr std::size_t kFleetHypotheses = 64;
constexpr std::size_t kMostPerSibling = 48;
constexpr std::size_t kSharedNodes = 97;

using Unit = std::vector<Observation>;

/// Each sibling's placements in the range, thinned evenly. Siblings with fewer than three are left out.
std::vector<Unit> usable_units(const Prior& prior, std::span<const Sibling> siblings, double reference_accuracy_mm) {
  std::vector<Unit> units;
  for (const Sibling& sibling : siblings) {
    Unit all = observations_of(sibling.placements, ReadingNoise(sibling.placements), reference_accuracy_mm);
    std::erase_if(all,
                  [&](const Observation& o) { return o.true_mm < prior.first_mm() || o.true_mm > prior.last_mm(); });
    if (all.size() < 3) continue;
    std::ranges::stable_sort(all, {}, &Observation::true_mm);
    Unit& unit = units.emplace_back(std::min(all.size(), kMostPerSibling));
    for (std::size_t k = 0; k < unit.size(); ++k) unit[k] = all[k * (all.size() - 1) / (unit.size() - 1)];
  }
  return units;
}

/// `general`, starting from the curve of `pooled`. Units are expected to differ by less than cameras at large do.
Prior about_curve(const Prior& general, const Fit& pooled) {
  Prior prior = general;
  const Sketch sketch(pooled.population(), prior.first_mm(), prior.last_mm(), kSharedNodes, Sketch::Detail::kVariance);
  for (const double mm : evenly_spaced(prior.first_mm(), prior.last_mm(), kSharedNodes)) {
    prior.shared.push_back({sketch.mean(mm)});
  }
  prior.spread.fill(1);
  for (const Coordinate size : {kTrendSize, kWanderSize, kRippleSize, kFeatureSize}) prior.centre[size] = -0.7;
  return prior;
}

void add_curve_uncertainty(Prior& prior, const Fit& pooled) {
  const std::vector<double> nodes_mm = evenly_spaced(prior.first_mm(), prior.last_mm(), kSharedNodes);
  const Sketch sketch(pooled.population(), prior.first_mm(), prior.last_mm(), kSharedNodes,
                      Sketch::Detail::kCovariance);
  const std::vector<double> covariance = sketch.covariance(nodes_mm, nodes_mm);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd::Map(covariance.data(), kSharedNodes, kSharedNodes));
  for (std::size_t k = 0; k < kSharedRank; ++k) {
    const std::size_t largest = kSharedNodes - 1 - k;
    const double sd = std::sqrt(std::max(solver.eigenvalues()[largest], 0.0) * 1.3);
    for (std::size_t i = 0; i < kSharedNodes; ++i) prior.shared[i].factor[k] = sd * solver.eigenvectors()(i, largest);
  }
}

/// The posterior of what the units' departures are like, given the observations that `pooled` trusts.
Population fit_departures(const Prior& general, const Fit& pooled, const std::vector<Unit>& units, Random random) {
  const Prior prior = about_curve(general, pooled);
  Cameras cameras;
  std::size_t index = 0;
  for (const Unit& unit : units) {
    std::vector<Point>& points = cameras.emplace_back();
    for (const auto& [true_mm, error_mm, known_variance] : unit) {
      if (!pooled.gross(index++)) points.push_back({prior.site(true_mm), error_mm, known_variance});
    }
  }
  return {prior, cameras, kFleetHypotheses, random};
}

/// Takes from each unit's errors its departure from the units' average. The curve then shows through less scatter.
std::vector<Unit> aligned(std::vector<Unit> units, const Population& departures) {
  const Prior& prior = departures.prior();
  std::vector<Sketch> curves;
  curves.reserve(units.size());
  for (std::size_t u = 0; u < units.size(); ++u) {
    curves.emplace_back(departures, prior.first_mm(), prior.last_mm(), kSharedNodes, Sketch::Detail::kVariance, u);
  }
  for (std::size_t u = 0; u < units.size(); ++u) {
    for (Observation& observation : units[u]) {
      observation.error_mm -= curves[u].mean(observation.true_mm);
      for (const Sketch& curve : curves) {
        observation.error_mm += curve.mean(observation.true_mm) / static_cast<double>(curves.size());
      }
    }
  }
  return units;
}

Fit fit_pooled(const Prior& general, const std::vector<Unit>& units, Random random) {
  Unit all;
  for (const Unit& unit : units) all.insert(all.end(), unit.begin(), unit.end());
  return {general, all, kFleetHypotheses, random};
}

/// Narrows the prior to what the siblings showed. The curve was fitted to those same siblings, so their departures
/// look smaller than a new unit's will: with one sibling they show nothing but the noise.
void narrow(Prior& prior, const Population& departures) {
  const auto units = static_cast<double>(departures.cameras().size());
  const auto draws = Eigen::ArrayXXd::Map(departures.coordinates()[0].data(), kCoordinates, kFleetHypotheses);
  for (std::size_t i = 0; i < kCoordinates; ++i) {
    const double trust = i < kTrendSize ? 0.9 : (units - 1) / (units - 0.3);
    const double mean = draws.row(i).mean();
    const double variance = (draws.row(i) - mean).square().mean();
    prior.centre[i] += trust * mean;
    prior.spread[i] = std::sqrt(trust * variance + (1 - trust) * (i < kTrendSize ? 0.3 : 1));
  }
  for (const Coordinate size : {kTrendSize, kWanderSize, kRippleSize, kFeatureSize, kGainSize}) {
    prior.centre[size] += 1 / std::max(units, 3.0);
  }
}

}  // namespace

Prior prior_from_siblings(const CalibrationOptions& options, std::span<const Sibling> siblings) {
  Prior general{options.min_mm, options.max_mm};
  const std::vector<Unit> units = usable_units(general, siblings, options.reference_accuracy_mm);
  if (units.empty()) return general;
  const Random random(options.seed);
  Fit pooled = fit_pooled(general, units, random.fork(1));
  Population departures = fit_departures(general, pooled, units, random.fork(2));
  if (units.size() > 1) {
    pooled = fit_pooled(general, aligned(units, departures), random.fork(3));
    departures = fit_departures(general, pooled, units, random.fork(4));
  }
  Prior prior = departures.prior();
  add_curve_uncertainty(prior, pooled);
  narrow(prior, departures);
  prior.may_be_odd = true;
  return prior;
}

}  // namespace leadline::planner::curve
