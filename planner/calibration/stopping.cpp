#include "planner/calibration/stopping.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

#include "planner/calibration/covariance.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {
namespace {

// Learning stops above the level that a pass needs, so that the checks' own noise seldom undoes it.
constexpr double kSureToStop = 0.96;
constexpr double kSureToPass = 0.93;
constexpr double kSureToFail = 0.1;
/// Fewer placements cannot show a ripple, whatever the prior thinks of one.
constexpr std::size_t kFewestPlacements = 5;
constexpr int kDraws = 1000;

/// The curve's uncertainty at even distances, as placements are imagined.
class Forecast {
 public:
  explicit Forecast(const Situation& situation)
      : nodes_mm_(evenly_spaced(situation.options.min_mm, situation.options.max_mm, kCurveNodes)),
        covariance_(covariance_matrix(situation.model, nodes_mm_, nodes_mm_)),
        tolerances_mm_(tolerances(situation.options, nodes_mm_)),
        placements_(situation.placements.size()) {}

  [[nodiscard]] double probability() const { return (worst_ratios() <= 1).cast<double>().mean(); }

  [[nodiscard]] double supported_mm() const {
    Eigen::ArrayXd worst = draws().cwiseAbs().colwise().maxCoeff().transpose().array() * heavy_tails();
    const auto quantile = worst.begin() + static_cast<int>(kSureToStop * kDraws);
    std::nth_element(worst.begin(), quantile, worst.end());
    return *quantile;
  }

  /// The noise variance of a placement at each node. Infinite where no placement can be made close by.
  [[nodiscard]] Eigen::ArrayXd noise(const Situation& situation) const {
    const std::vector<ErrorEstimate> estimates = situation.model.predict(nodes_mm_);
    Eigen::ArrayXd variances = Eigen::ArrayXd::Constant(kCurveNodes, INFINITY);
    for (const double candidate : situation.candidates_mm) {
      const auto node = std::lround((candidate - nodes_mm_[0]) / (nodes_mm_[1] - nodes_mm_[0]));
      if (situation.reachable(candidate)) variances[node] = std::pow(estimates[node].aleatoric_mm, 2);
    }
    return variances;
  }

  void imagine_best_placement(const Eigen::ArrayXd& noise) {
    const Eigen::ArrayXd total = covariance_.diagonal().array() + noise;
    Eigen::Index best = 0;
    ((covariance_.cwiseAbs2() * tolerance_weights(covariance_, tolerances_mm_)).array() / total).maxCoeff(&best);
    const Eigen::VectorXd gain = covariance_.col(best) / std::sqrt(total[best]);
    covariance_.noalias() -= gain * gain.transpose();
    ++placements_;
  }

 private:
  /// The same draws every time, so that the probability moves only when the belief does.
  static const Eigen::MatrixXd& normals() {
    static const Eigen::MatrixXd values = [] {
      Random random(0);
      return Eigen::MatrixXd(Eigen::MatrixXd::NullaryExpr(kCurveNodes + 1, kDraws, [&] { return random.normal(); }));
    }();
    return values;
  }

  /// A column for each draw of the curve's error.
  [[nodiscard]] Eigen::MatrixXd draws() const {
    Eigen::MatrixXd jittered = covariance_;
    jittered.diagonal().array() += 1e-8 * covariance_.trace() + 1e-30;
    return jittered.llt().matrixL() * normals().topRows(kCurveNodes);
  }

  /// The scale of the error is itself estimated from few placements, so each draw has one of its own, of mean square 1.
  [[nodiscard]] Eigen::ArrayXd heavy_tails() const {
    const double log_variance = 0.02 + 1 / (2 + static_cast<double>(placements_));
    return (std::sqrt(log_variance) * normals().row(kCurveNodes).array() - log_variance).exp();
  }

  [[nodiscard]] Eigen::ArrayXd worst_ratios() const {
    return (draws().array().abs().colwise() / tolerances_mm_.array()).colwise().maxCoeff().transpose() * heavy_tails();
  }

  std::vector<double> nodes_mm_;
  Eigen::MatrixXd covariance_;
  Eigen::VectorXd tolerances_mm_;
  std::size_t placements_;
};

/// How many standard deviations of its noise a check lies beyond the tolerance.
double excess(const CheckResult& check) { return (std::abs(check.residual_mm) - check.tolerance_mm) / check.noise_mm; }

}  // namespace

double within_tolerance(const Situation& situation) { return Forecast(situation).probability(); }

bool tolerance_met(const Situation& situation) {
  return situation.placements.size() >= kFewestPlacements && within_tolerance(situation) >= kSureToStop;
}

ToleranceOutlook plan_to_tolerance(const Situation& situation, std::size_t most_placements) {
  Forecast forecast(situation);
  ToleranceOutlook outlook{.probability = forecast.probability(), .supported_mm = forecast.supported_mm()};
  const std::size_t made = situation.placements.size();
  const std::size_t fewest = kFewestPlacements - std::min(made, kFewestPlacements);
  if (outlook.probability >= kSureToStop) {
    outlook.met = fewest == 0;
    outlook.remaining = fewest;
    return outlook;
  }
  const Eigen::ArrayXd noise = forecast.noise(situation);
  for (std::size_t more = 1, next_look = 1; more <= most_placements; ++more) {
    forecast.imagine_best_placement(noise);
    if (more < next_look && more < most_placements) continue;
    next_look += 1 + next_look / 3;
    if (forecast.probability() < kSureToStop) continue;
    outlook.remaining = std::max(more, fewest);
    break;
  }
  return outlook;
}

ToleranceVerdict judge(double probability_within, std::span<const CheckResult> checks) {
  // One wild check may be a slip of the operator's, so it withholds a pass and only a second makes a fail.
  const auto beyond = std::ranges::count_if(checks, [](const CheckResult& check) { return excess(check) > 2.5; });
  if (beyond >= 2 || probability_within < kSureToFail) return ToleranceVerdict::kFail;
  return beyond == 0 && probability_within >= kSureToPass ? ToleranceVerdict::kPass : ToleranceVerdict::kInconclusive;
}

}  // namespace leadline::planner
