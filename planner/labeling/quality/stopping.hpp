#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "planner/labeling/quality/quality.hpp"

namespace leadline::planner {

/// The accuracy that a stop may rely on, where `accuracy` was seen on so many independent `items`.
double sure_accuracy(double accuracy, double items);

/// Whether the accuracy is surely at or above `target`, and the model has learnt something: it beats always naming the
/// commonest class, and overlooks no class. May be asked after every assessment.
bool has_reached(const AccuracyEvidence& evidence, double target);

/// How many of so many `labels` come before the stretch over which a plateau is judged: the last `patience`, or the
/// later half if that is more. Empty while the stretch would be too much of them.
std::optional<std::size_t> plateau_start(std::size_t labels, std::size_t patience);

/// Whether the last few `gains`, each an assessment's `gain_since` its `plateau_start`, are all slight.
bool has_levelled_off(const AccuracyEvidence& evidence, std::span<const double> gains);

}  // namespace leadline::planner
