#include "planner/calibration/rules.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <Eigen/Cholesky>

#include "planner/calibration/covariance.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {
namespace {

using Scores = std::vector<double>;

/// The model's belief once the distances lent out have been measured. A covariance does not depend on the answers.
class AfterLent {
 public:
  explicit AfterLent(const Situation& situation)
      : situation_(situation), lent_mm_(situation.bench.lent_mm), model_(situation.model) {
    if (lent_mm_.empty()) return;
    Eigen::MatrixXd total = covariance_matrix(model_, lent_mm_, lent_mm_);
    const std::vector<ErrorEstimate> estimates = model_.predict(lent_mm_);
    for (Eigen::Index i = 0; i < total.rows(); ++i) total(i, i) += std::pow(estimates[i].aleatoric_mm, 2);
    factor_.compute(total);
  }

  const CandidateVariances& variances() {
    if (lent_mm_.empty()) return model_.variances(situation_.candidates_mm);
    const Eigen::VectorXd lost = explained(situation_.candidates_mm).colwise().squaredNorm();
    lowered_ = model_.variances(situation_.candidates_mm);
    for (Eigen::Index i = 0; i < lost.size(); ++i)
      lowered_.epistemic[i] = std::max(0.0, lowered_.epistemic[i] - lost[i]);
    return lowered_;
  }

  [[nodiscard]] Eigen::MatrixXd covariance(std::span<const double> rows_mm, std::span<const double> columns_mm) const {
    Eigen::MatrixXd entries = covariance_matrix(model_, rows_mm, columns_mm);
    if (!lent_mm_.empty()) entries -= explained(rows_mm).transpose() * explained(columns_mm);
    return entries;
  }

 private:
  [[nodiscard]] Eigen::MatrixXd explained(std::span<const double> distances_mm) const {
    return factor_.matrixL().solve(covariance_matrix(model_, lent_mm_, distances_mm));
  }

  const Situation& situation_;
  std::span<const double> lent_mm_;
  ErrorModel& model_;
  Eigen::LLT<Eigen::MatrixXd> factor_;
  CandidateVariances lowered_;
};

template <class Score>
Scores pointwise(const Situation& situation, Score score) {
  AfterLent belief(situation);
  const auto& [epistemic, aleatoric] = belief.variances();
  Scores scores(epistemic.size());
  std::ranges::transform(epistemic, aleatoric, scores.begin(), score);
  return scores;
}

Scores epistemic_rule(const Situation& situation) { return AfterLent(situation).variances().epistemic; }

Scores total_rule(const Situation& situation) { return pointwise(situation, std::plus()); }

Scores information_rule(const Situation& situation) {
  return pointwise(situation, [](double epistemic, double aleatoric) { return std::log1p(epistemic / aleatoric) / 2; });
}

/// The variance that a placement at each candidate would remove, summed with `weights` over `targets_mm`.
Scores variance_removed(const Situation& situation, std::span<const double> targets_mm,
                        const Eigen::VectorXd& weights) {
  constexpr std::size_t kBlock = 1024;
  Scores scores = total_rule(situation);
  const AfterLent belief(situation);
  for (std::size_t first = 0; first < scores.size(); first += kBlock) {
    const auto block = situation.candidates_mm.subspan(first, std::min(kBlock, scores.size() - first));
    const Eigen::VectorXd shared = belief.covariance(targets_mm, block).cwiseAbs2().transpose() * weights;
    for (Eigen::Index i = 0; i < shared.size(); ++i) scores[first + i] = shared[i] / scores[first + i];
  }
  return scores;
}

Scores integrated_rule(const Situation& situation) {
  const CalibrationOptions& options = situation.options;
  std::vector<double> targets_mm(situation.candidates_mm.begin(), situation.candidates_mm.end());
  if (!options.marks_mm.empty() || targets_mm.size() < 50 || targets_mm.size() > 256) {
    targets_mm = evenly_spaced(options.min_mm, options.max_mm, 151);
  }
  return variance_removed(situation, targets_mm, Eigen::VectorXd::Ones(std::ssize(targets_mm)));
}

/// The fall in the curve's mean variance. A tolerance must hold everywhere, so with one the distances that are
/// furthest from meeting it count for most.
Scores auto_rule(const Situation& situation) {
  const CalibrationOptions& options = situation.options;
  const std::vector<double> targets_mm = evenly_spaced(options.min_mm, options.max_mm, kCurveNodes);
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(kCurveNodes);
  if (options.has_tolerance()) {
    weights =
        tolerance_weights(AfterLent(situation).covariance(targets_mm, targets_mm), tolerances(options, targets_mm));
  }
  return variance_removed(situation, targets_mm, weights / weights.sum());
}

Scores random_rule(const Situation& situation) {
  Random random = Random(situation.options.seed).fork(situation.turn());
  Scores scores(situation.candidates_mm.size());
  for (double& score : scores) score = random.uniform();
  return scores;
}

/// Near to far in even steps where the number of placements is known. Otherwise the ends, then the widest gap.
Scores sweep_rule(const Situation& situation) {
  const CalibrationOptions& options = situation.options;
  const double span_mm = options.max_mm - options.min_mm;
  Scores scores(situation.candidates_mm.size(), 1);
  if (options.max_samples && !options.has_tolerance()) {
    const auto before = static_cast<double>(options.first_mm.size());
    const double steps = static_cast<double>(*options.max_samples) - before - (options.closing_repeat ? 2 : 1);
    const double target_mm =
        options.min_mm + span_mm * (static_cast<double>(situation.turn()) - before) / std::max(steps, 1.0);
    std::ranges::transform(situation.candidates_mm, scores.begin(),
                           [&](double mm) { return 1 / (1 + std::abs(mm - target_mm) / span_mm); });
    return scores;
  }
  std::vector<double> taken_mm = situation.bench.lent_mm;
  for (const Placement& placement : situation.placements) taken_mm.push_back(placement.true_mm);
  for (const double taken : taken_mm) {
    std::ranges::transform(situation.candidates_mm, scores, scores.begin(),
                           [&](double mm, double gap) { return std::min(gap, std::abs(mm - taken) / span_mm); });
  }
  return scores;
}

struct DistanceRule {
  std::string_view name;
  Scores (*score)(const Situation&);
  bool is_gain;  ///< Whether the score is something gained, and so worth weighing against time.
};

constexpr std::array kDistanceRules{
    DistanceRule{"auto", auto_rule, true},
    DistanceRule{"epistemic", epistemic_rule, true},
    DistanceRule{"total", total_rule, true},
    DistanceRule{"information", information_rule, true},
    DistanceRule{"integrated", integrated_rule, true},
    DistanceRule{"random", random_rule, false},
    DistanceRule{"sweep", sweep_rule, false},
};

void charge_for_moving(const Situation& situation, Scores& scores) {
  std::optional<double> board_mm = situation.bench.board_mm;
  if (!board_mm && !situation.placements.empty()) board_mm = situation.placements.back().true_mm;
  if (!situation.bench.lent_mm.empty()) board_mm = situation.bench.lent_mm.back();
  const double placements_per_mm = situation.options.cost_per_metre_s / situation.options.cost_per_placement_s / 1000;
  if (!board_mm || placements_per_mm == 0) return;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    scores[i] /= 1 + placements_per_mm * std::abs(situation.candidates_mm[i] - *board_mm);
  }
}

}  // namespace

bool Situation::reachable(double distance_mm) const {
  // What blocks one distance blocks the next few millimetres too. Marks are judged one by one.
  const double neighbourhood_mm = options.marks_mm.empty() ? 0.02 * (options.max_mm - options.min_mm) : 0;
  return std::ranges::none_of(bench.unreachable, [&](const DistanceSpan& span) {
    return span.min_mm == span.max_mm ? std::abs(distance_mm - span.min_mm) <= neighbourhood_mm
                                      : span.contains(distance_mm);
  });
}

std::vector<std::string_view> distance_rule_names() {
  std::vector<std::string_view> names;
  names.reserve(kDistanceRules.size());
  for (const DistanceRule& rule : kDistanceRules) names.push_back(rule.name);
  return names;
}

std::vector<double> score_distances(const Situation& situation) {
  const DistanceRule& rule = *std::ranges::find(kDistanceRules, situation.options.rule, &DistanceRule::name);
  Scores scores = rule.score(situation);
  if (rule.is_gain) charge_for_moving(situation, scores);
  if (situation.bench.unreachable.empty()) return scores;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (!situation.reachable(situation.candidates_mm[i])) scores[i] = -std::numeric_limits<double>::infinity();
  }
  return scores;
}

}  // namespace leadline::planner
