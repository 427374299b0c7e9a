#pragma once

#include <optional>
#include <string>
#include <vector>

#include "orchestrator/formats/model_file.hpp"
#include "orchestrator/studies/labeling/study_pool.hpp"
#include "orchestrator/studies/labeling/votes.hpp"
#include "planner/assessment/class_scores.hpp"

namespace leadline {

/// Predictions of items that the model had not seen, with their true classes.
struct ScoredItems {
  std::size_t classes = 2;
  std::vector<double> probabilities;
  std::vector<int> labels;

  planner::ClassPredictions view() const { return {probabilities, labels, classes}; }
};

/// How good a study's model is, by its held-out table or else its audits, and whether that is good enough to stop.
class Quality {
 public:
  /// All must outlive it.
  Quality(const LabelingSetup& setup, const History& history, StudyPool& pool, const Votes& votes)
      : setup_(setup), history_(history), pool_(pool), votes_(votes) {}

  void follow(const Entry& entry);
  /// An assessment for the study to record, if one is due. It may fit the model.
  std::optional<event::Assessed> assess_if_due();

  // These fit no model.
  std::optional<event::Assessment> latest() const;
  api::LearningCurve learning_curve() const;
  /// Why `stop.accuracy` or `stop.plateau` ends the study, if one does.
  std::optional<std::string> ending() const;

  /// Those that speak for the model as it is now.
  ScoredItems scored_items();
  std::optional<ConformalThreshold> conformal_threshold();

 private:
  ScoredItems audits() const;

  const LabelingSetup& setup_;
  const History& history_;
  StudyPool& pool_;
  const Votes& votes_;
  std::vector<std::int64_t> audit_requests_;
  std::vector<event::Assessed> assessed_;
  bool outdated_ = true;
};

}  // namespace leadline
