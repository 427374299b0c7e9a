#include "planner/calibration/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace leadline::planner {

Eigen::MatrixXd covariance_matrix(const ErrorModel& model, std::span<const double> rows_mm,
                                  std::span<const double> columns_mm) {
  const std::vector<double> entries = model.covariance(rows_mm, columns_mm);
  return Eigen::MatrixXd::Map(entries.data(), std::ssize(columns_mm), std::ssize(rows_mm)).transpose();
}

Forecast::Forecast(const Situation& situation)
    : nodes_mm_(evenly_spaced(situation.options.min_mm, situation.options.max_mm, kCurveNodes)),
      covariance_(covariance_matrix(situation.model, nodes_mm_, nodes_mm_)),
      noise_(kCurveNodes),
      tolerances_mm_(kCurveNodes),
      open_(Eigen::ArrayXd::Zero(kCurveNodes)) {
  const std::span<const double> candidates_mm = situation.candidates_mm;
  const std::vector<double>& aleatoric = situation.model.variances(candidates_mm).aleatoric;
  for (Eigen::Index node = 0; node < kCurveNodes; ++node) {
    const auto above = std::lower_bound(candidates_mm.begin(), candidates_mm.end() - 1, nodes_mm_[node]);
    const bool below = above != candidates_mm.begin() && nodes_mm_[node] - above[-1] < *above - nodes_mm_[node];
    noise_[node] = aleatoric[above - candidates_mm.begin() - (below ? 1 : 0)];
    tolerances_mm_[node] = situation.options.tolerance_at(nodes_mm_[node]);
  }
  const auto counts = [&](double mm) { return contains(situation.coverage.target, mm); };
  if (situation.options.has_tolerance() && std::ranges::any_of(nodes_mm_, counts)) {
    for (Eigen::Index node = 0; node < kCurveNodes; ++node) {
      if (!counts(nodes_mm_[node])) tolerances_mm_[node] = std::numeric_limits<double>::infinity();
    }
  }
  for (const double candidate : candidates_mm) {
    if (situation.reachable(candidate)) open_[std::lround(position(candidate))] = 1;
  }
}

double Forecast::position(double distance_mm) const {
  return std::clamp((distance_mm - nodes_mm_[0]) / (nodes_mm_[1] - nodes_mm_[0]), 0.0, kCurveNodes - 1.0);
}

Eigen::ArrayXd Forecast::gains() const {
  Eigen::ArrayXd weights = Eigen::ArrayXd::Ones(kCurveNodes);
  if (tolerances_mm_[0] > 0) {
    // The slope of Σ (variance / tolerance²)³, a smooth stand-in for the worst of them.
    const Eigen::ArrayXd allowed = tolerances_mm_.square();
    weights = (covariance_.diagonal().array() / allowed).square().max(1e-100) / allowed;
  }
  weights /= weights.sum();
  const Eigen::ArrayXd shared = (covariance_.array().square().colwise() * weights).colwise().sum();
  return shared / (covariance_.diagonal().array() + noise_);
}

Eigen::Index Forecast::best() const {
  Eigen::Index node = 0;
  (gains() * open_).maxCoeff(&node);
  return node;
}

void Forecast::discount_crowded(std::span<const Placement> placements) {
  constexpr double kReachInNodes = 2;
  constexpr double kNoisePerNeighbour = 1.5;  // As a share of a lone placement's variance.
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(kCurveNodes);
  for (const Placement& placement : placements) counts[std::lround(position(placement.true_mm))] += 1;
  const Eigen::ArrayXd reaches = Eigen::ArrayXd::LinSpaced(kCurveNodes, 0, (kCurveNodes - 1) / kReachInNodes);
  for (Eigen::Index node = 0; node < kCurveNodes; ++node) {
    noise_[node] *= 1 + kNoisePerNeighbour * (counts * (-0.5 * (reaches - reaches[node]).square()).exp()).sum();
  }
}

void Forecast::imagine(Eigen::Index node) {
  const Eigen::VectorXd column = covariance_.col(node);
  covariance_.noalias() -= column * (column.transpose() / (noise_[node] + column[node]));
}

void Forecast::forget(Eigen::Index node) {
  const Eigen::VectorXd column = covariance_.col(node);
  covariance_.noalias() += column * (column.transpose() / std::max(noise_[node] - column[node], 1e-12 * noise_[node]));
}

}  // namespace leadline::planner
