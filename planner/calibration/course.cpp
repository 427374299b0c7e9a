// The course of a calibration: learn until the tolerance is met or the budget is nearly spent, make the checks, and
// close with a repeat. The stage is read from the placements' purposes, so there is no state to lose.

#include <algorithm>
#include <cmath>
#include <limits>

#include <Eigen/Core>

#include "planner/calibration/calibration.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {
namespace {

/// Without a budget, a tolerance that needs well over this many further placements is out of reach.
constexpr std::size_t kHorizon = 200;
/// Such a study gives up only once it has this many, when its noise is known well enough to be sure.
constexpr std::size_t kPatience = 30;

std::optional<DistancePick> nearest_reachable(const Situation& now, double target_mm, Purpose purpose) {
  std::optional<DistancePick> nearest;
  for (const double candidate : now.candidates_mm) {
    if (nearest && std::abs(candidate - target_mm) >= std::abs(nearest->distance_mm - target_mm)) break;
    if (now.reachable(candidate)) nearest = {candidate, 0, purpose};
  }
  return nearest;
}

std::optional<DistancePick> uniform_check(const Situation& now) {
  std::vector<double> reachable;
  std::ranges::copy_if(now.candidates_mm, std::back_inserter(reachable), [&](double mm) { return now.reachable(mm); });
  if (reachable.empty()) return std::nullopt;
  return DistancePick{reachable[Random(now.options.seed).fork(now.turn()).below(reachable.size())], 0, Purpose::kCheck};
}

}  // namespace

Situation Calibration::situation(const Bench& bench) const {
  return {options_, candidates_mm_, placements_, bench, *model_};
}

std::size_t Calibration::checks_wanted() const {
  if (!options_.has_tolerance()) return 0;
  return options_.max_samples ? std::min(options_.checks, *options_.max_samples / 2) : options_.checks;
}

std::size_t Calibration::learning_budget() const {
  if (!options_.max_samples) return std::numeric_limits<std::size_t>::max();
  return std::max<std::size_t>(*options_.max_samples - checks_wanted() - (options_.closing_repeat ? 1 : 0), 1);
}

std::span<const CheckResult> Calibration::closing_checks() const {
  std::size_t count = 0;
  for (auto last = placements_.rbegin(); last != placements_.rend() && last->purpose != Purpose::kLearn; ++last) {
    if (last->purpose == Purpose::kCheck) ++count;
  }
  return std::span(checks_).last(count);
}

bool Calibration::hopeless(const Situation& now) const {
  return !options_.max_samples && placements_.size() >= kPatience && plan_to_tolerance(now, kHorizon).out_of_reach;
}

bool Calibration::learnt_enough(const Situation& now) const {
  return now.turn() >= learning_budget() || (options_.has_tolerance() && (tolerance_met(now) || hopeless(now)));
}

std::optional<Purpose> Calibration::next_purpose(const Situation& now) const {
  if (options_.max_samples && now.turn() >= *options_.max_samples) return std::nullopt;
  if (!placements_.empty() && placements_.back().purpose == Purpose::kRepeat) return std::nullopt;
  const std::size_t checked = closing_checks().size();
  if (checked == 0 && !learnt_enough(now)) return Purpose::kLearn;
  if (checked + now.bench.lent_mm.size() < checks_wanted()) return Purpose::kCheck;
  if (!now.bench.lent_mm.empty()) return std::nullopt;
  // Checks that leave the verdict open send the study back to learning, while there is room for another round.
  if (verdict() == ToleranceVerdict::kInconclusive && now.turn() < learning_budget() && !hopeless(now)) {
    return Purpose::kLearn;
  }
  if (options_.closing_repeat && repeated() != nullptr) return Purpose::kRepeat;
  return std::nullopt;
}

std::optional<DistancePick> Calibration::pick(const Situation& now, Purpose purpose) const {
  if (purpose == Purpose::kCheck) return uniform_check(now);
  if (purpose == Purpose::kRepeat) return nearest_reachable(now, repeated()->true_mm, purpose);
  if (now.turn() < options_.first_mm.size() && now.reachable(options_.first_mm[now.turn()])) {
    return DistancePick{options_.first_mm[now.turn()]};
  }
  const std::vector<double> scores = score_distances(now);
  const auto best = std::ranges::find(scores, Eigen::VectorXd::Map(scores.data(), std::ssize(scores)).maxCoeff());
  if (best == scores.end() || std::isinf(*best)) return std::nullopt;
  return DistancePick{candidates_mm_[best - scores.begin()], *best};
}

std::vector<DistancePick> Calibration::next(const Bench& bench, std::size_t count) const {
  Bench growing = bench;
  std::vector<DistancePick> picks;
  while (picks.size() < count) {
    const Situation now = situation(growing);
    const std::optional<Purpose> purpose = next_purpose(now);
    const std::optional<DistancePick> picked = purpose ? pick(now, *purpose) : std::nullopt;
    if (!picked) break;
    picks.push_back(*picked);
    growing.lent_mm.push_back(picked->distance_mm);
  }
  return picks;
}

std::vector<double> Calibration::scores(const Bench& bench) const {
  std::vector<double> scores = score_distances(situation(bench));
  for (double& score : scores) score = std::max(score, 0.0);
  return scores;
}

bool Calibration::finished() const {
  if (options_.max_samples && placements_.size() >= *options_.max_samples) return true;
  // No study ends on a placement made for learning while it has budget left, which spares working out the tolerance.
  return !placements_.empty() && placements_.back().purpose != Purpose::kLearn && !next_purpose(situation({}));
}

std::optional<ToleranceOutlook> Calibration::outlook(const Bench& bench) const {
  if (!options_.has_tolerance()) return std::nullopt;
  const std::size_t room = learning_budget() - std::min(learning_budget(), placements_.size());
  ToleranceOutlook outlook =
      plan_to_tolerance(situation(bench), options_.max_samples ? std::min(room, 10 * kHorizon) : kHorizon);
  const std::size_t closing = options_.closing_repeat ? 1 : 0;
  const std::size_t checked = closing_checks().size();
  const std::optional<Purpose> purpose = next_purpose(situation({}));
  if (purpose == Purpose::kLearn) {
    if (outlook.remaining) outlook.remaining = std::max<std::size_t>(*outlook.remaining, 1) + checks_wanted() + closing;
    return outlook;
  }
  outlook.remaining = purpose ? checks_wanted() - std::min(checked, checks_wanted()) + closing : 0;
  if (verdict() == ToleranceVerdict::kPass) outlook.met = true;
  if (outlook.met) outlook.out_of_reach = false;
  return outlook;
}

std::optional<ToleranceVerdict> Calibration::verdict() const {
  if (!options_.has_tolerance()) return std::nullopt;
  const std::span<const CheckResult> checks = closing_checks();
  if (checks.empty() || checks.size() < checks_wanted()) return ToleranceVerdict::kInconclusive;
  const ToleranceVerdict verdict = judge(within_tolerance(situation({})), checks);
  // No one curve corrects a camera that moved by more than the tolerance while it was measured.
  const std::optional<Drift> moved = drift();
  const bool unsteady =
      moved && moved->significant && std::abs(moved->change_mm) > options_.tolerance_at(moved->distance_mm);
  return unsteady && verdict == ToleranceVerdict::kPass ? ToleranceVerdict::kInconclusive : verdict;
}

}  // namespace leadline::planner
