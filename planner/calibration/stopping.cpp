#include "planner/calibration/stopping.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

#include "planner/calibration/forecast.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {
namespace {

constexpr double kSureToStop = 0.97;
constexpr double kSureToPass = 0.92;
constexpr double kSureToFail = 0.1;
/// Fewer placements cannot show a ripple, whatever the prior thinks of one.
constexpr std::size_t kFewestPlacements = 5;
constexpr int kDraws = 1000;

/// The same draws every time, so that a probability moves only when the belief does.
const Eigen::MatrixXd& standard_draws() {
  static const Eigen::MatrixXd values = [] {
    Random random(0);
    return Eigen::MatrixXd(Eigen::MatrixXd::NullaryExpr(kCurveNodes + 1, kDraws, [&] { return random.normal(); }));
  }();
  return values;
}

/// For each node, the variance that hides between it and the next: where a step lies, or how a jagged curve runs.
Eigen::VectorXd hidden_variances(const Situation& situation) {
  const std::vector<ErrorEstimate> fine =
      situation.model.predict(evenly_spaced(situation.options.min_mm, situation.options.max_mm, 2 * kCurveNodes - 1));
  const auto variance = [&](std::size_t i) { return fine[i].epistemic_mm * fine[i].epistemic_mm; };
  Eigen::VectorXd hidden = Eigen::VectorXd::Zero(kCurveNodes);
  for (std::size_t i = 0; i + 1 < kCurveNodes; ++i) {
    hidden[i] = std::max(0.0, variance(2 * i + 1) - std::max(variance(2 * i), variance(2 * i + 2)));
  }
  return hidden;
}

/// The size of the error left after correction: a row for each node, and a column for each draw.
Eigen::ArrayXXd errors_left(const Forecast& forecast, const Eigen::VectorXd& hidden, std::size_t placements) {
  Eigen::MatrixXd jittered = forecast.covariance();
  jittered.diagonal() += hidden;
  jittered.diagonal().array() += 1e-8 * jittered.trace() + 1e-30;
  const Eigen::MatrixXd errors = jittered.llt().matrixL() * standard_draws().topRows(kCurveNodes);
  // The error's scale is itself estimated from few placements, so each draw has one of its own, of mean square 1.
  const double log_variance = 0.02 + 1 / (2 + static_cast<double>(placements));
  const Eigen::Array<double, 1, kDraws> scales =
      (std::sqrt(log_variance) * standard_draws().row(kCurveNodes).array() - log_variance).exp();
  return errors.array().abs().rowwise() * scales;
}

double share_within(const Eigen::ArrayXXd& errors, const Forecast& forecast) {
  return ((errors.colwise() - forecast.tolerances_mm()).colwise().maxCoeff() <= 0).cast<double>().mean();
}

double supported_tolerance_mm(const Eigen::ArrayXXd& errors) {
  Eigen::ArrayXd worst = errors.colwise().maxCoeff();
  const auto quantile = worst.begin() + static_cast<int>(kSureToStop * kDraws);
  std::nth_element(worst.begin(), quantile, worst.end());
  return *quantile;
}

/// How many standard deviations of its noise a check lies beyond the tolerance.
double excess(const CheckResult& check) { return (std::abs(check.residual_mm) - check.tolerance_mm) / check.noise_mm; }

}  // namespace

double within_tolerance(const Situation& situation) {
  const Forecast forecast(situation);
  return share_within(errors_left(forecast, hidden_variances(situation), situation.placements.size()), forecast);
}

bool tolerance_met(const Situation& situation) {
  if (situation.placements.size() < kFewestPlacements) return false;
  // Most steps are far from it, which shows without drawing anything: one wide node is enough to fail.
  const Forecast forecast(situation);
  if ((3 * forecast.covariance().diagonal().array() > forecast.tolerances_mm().square()).any()) return false;
  return within_tolerance(situation) >= kSureToStop;
}

ToleranceOutlook plan_to_tolerance(const Situation& situation, std::size_t room) {
  Forecast forecast(situation);
  const Eigen::VectorXd hidden = hidden_variances(situation);
  const std::size_t made = situation.placements.size();
  const Eigen::ArrayXXd errors = errors_left(forecast, hidden, made);
  ToleranceOutlook outlook{.probability = share_within(errors, forecast),
                           .supported_mm = supported_tolerance_mm(errors)};
  if (made < kFewestPlacements) return outlook;
  outlook.met = outlook.probability >= kSureToStop;
  if (outlook.met) {
    outlook.remaining = 0;
    return outlook;
  }
  const std::size_t most = room + room / 2;
  for (std::size_t more = 1, next_look = 1; more <= most; ++more) {
    forecast.imagine(forecast.best());
    if (more < next_look && more < most) continue;
    next_look += 1 + next_look / 3;
    // A covariance cannot foresee that placements will also rule out kinds of curve. In simulation that is worth this.
    const double known = static_cast<double>(made) / static_cast<double>(made + more);
    const double narrowing = 0.72 + 0.28 * known;
    if (share_within(narrowing * errors_left(forecast, known * hidden, made + more), forecast) >= kSureToStop) {
      outlook.remaining = std::min(more, room);
      return outlook;
    }
  }
  // An operator who hears it gives up, so a budget is called too small only when even good luck would not be enough.
  constexpr double kLuck = 0.55;
  if (situation.options.max_samples && room > 0 &&
      share_within(kLuck * errors_left(forecast, hidden, made + most), forecast) >= kSureToStop) {
    outlook.remaining = room;
  } else {
    outlook.out_of_reach = made >= 2 * kFewestPlacements || room == 0;
  }
  return outlook;
}

ToleranceVerdict judge(double probability_within, std::span<const CheckResult> checks) {
  // A wild check may be a slip of the operator's, so it withholds a pass. It takes three, or all, to make a fail.
  const auto beyond = std::ranges::count_if(checks, [](const CheckResult& check) { return excess(check) > 2.5; });
  if (beyond >= std::clamp<std::ptrdiff_t>(std::ssize(checks), 2, 3) || probability_within < kSureToFail)
    return ToleranceVerdict::kFail;
  // The checks' own noise moves the probability a little either way. Only a real fall undoes what went before.
  const double probability = std::max(probability_within, (2 * checks[0].probability_before + probability_within) / 3);
  return beyond == 0 && probability >= kSureToPass ? ToleranceVerdict::kPass : ToleranceVerdict::kInconclusive;
}

}  // namespace leadline::planner
