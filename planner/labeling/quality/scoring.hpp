#pragma once

#include <cstddef>
#include <span>

#include "planner/labeling/learner.hpp"
#include "planner/labeling/quality/audits.hpp"
#include "planner/labeling/quality/quality.hpp"

// Each of these may fit up to five models of the learner's kind.
namespace leadline::planner {

/// Predicts each audit with a model fitted on the other labels, less the audit's near copies (cross-fitting).
///
/// That alone would flatter: an audit that shows the model to be badly wrong draws picks to its neighbours, which then
/// predict it, while like places that no audit hit stay wrong. Such an audit is scored by its forecast.
ScoredItems score_audits(Learner& learner, std::span<const Audit> audits);

/// Predicts rows of raw features from outside the pool. Labelled near copies of them are left out of the model.
ScoredItems score_held_out(Learner& learner, std::span<const float> features, std::span<const int> labels);

/// The accuracy that the labels after the first `earlier` have added, by the present model's own probabilities over
/// the pool. Two accuracies measured on audits are far too rough to subtract. This errs high, since a model favours
/// its own predictions, and is zero where they have not changed.
double gain_since(Learner& learner, std::size_t earlier);

}  // namespace leadline::planner
