#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "planner/assessment/conformal.hpp"
#include "planner/labeling/quality/pace.hpp"
#include "planner/labeling/quality/scoring.hpp"
#include "planner/labeling/quality/stopping.hpp"
#include "tests/claims/labeling_worlds.hpp"

namespace leadline::test {

/// A campaign on default settings, with one labeler who takes five items at a time.
class AuditedCampaign {
 public:
  AuditedCampaign(const LabelingWorld& world, std::uint64_t seed, std::optional<double> target = std::nullopt)
      : world_(world),
        answered_({.classes = world.classes, .seed = seed}, world.pool),
        auditor_(seed, false),
        pace_{.target = target} {}

  [[nodiscard]] std::size_t labels() const { return answered_.told.size(); }
  [[nodiscard]] const std::optional<planner::Quality>& quality() const { return quality_; }
  planner::Learner& learner() { return answered_.learner; }

  void label_batch() {
    planner::PickRequest request = answered_.request(kBatch);
    for (std::size_t pick = labels() + 1; pick <= labels() + kBatch; ++pick) {
      if (!planner::is_audit(pick, pace_.share(pick - 1))) continue;
      const std::size_t item = auditor_.draw(1, learner().items(), request.available).at(0);
      const std::vector<float> forecast = learner().probabilities(learner().features(item));
      auditor_.record(item, {labels(), {forecast.begin(), forecast.end()}});
      answered_.used[item] = true;
      request.lent.push_back(item);
      --request.count;
    }
    for (const planner::ItemPick& pick : learner().pick(request)) request.lent.push_back(pick.item);
    for (const std::size_t item : request.lent) answered_.tell(item);
  }

  /// Returns whether it gave a figure.
  bool assess_if_due() { return planner::is_assessment_due(labels() - assessed_, assessed_, true) && assess(); }

  /// Skips the assessments that change no pick. The figure is left a sixth of the labels behind, as a study's often is.
  void label_until(std::size_t wanted) {
    while (labels() < wanted) {
      label_batch();
      if (!quality_ || (labels() <= wanted * 5 / 6 && labels() + kBatch > wanted * 5 / 6)) assess();
    }
  }

  bool assess() {
    const auto audits = auditor_.sample(learner().items(), labels(), [&](std::size_t item) {
      return answered_.used[item] ? planner::ItemState::kLabelled : planner::ItemState::kAwaited;
    });
    if (audits.size() < planner::kFewestScoredItems) return false;
    assessed_ = labels();
    quality_ = planner::measure_quality(planner::score_audits(learner(), audits));
    if (quality_) pace_.evidence = quality_->evidence;
    return quality_.has_value();
  }

  struct Truth {
    planner::ClassScores scores;
    double set_coverage = 0;
  };

  Truth truth() {
    const std::vector<float> predicted = learner().probabilities(world_.fresh.features);
    const std::vector<double> probabilities(predicted.begin(), predicted.end());
    const planner::ClassPredictions predictions{probabilities, world_.fresh.labels, world_.classes};
    const auto covered = std::ranges::count_if(planner::class_set_scores(predictions), [&](double score) {
      return quality_ && score <= quality_->class_set_threshold;
    });
    return {planner::score_classes(predictions),
            static_cast<double>(covered) / static_cast<double>(predictions.rows())};
  }

 private:
  static constexpr std::size_t kBatch = 5;

  const LabelingWorld& world_;
  AnsweredLearner answered_;
  planner::Auditor auditor_;
  planner::AuditPace pace_;
  std::optional<planner::Quality> quality_;
  std::size_t assessed_ = 0;
};

}  // namespace leadline::test
