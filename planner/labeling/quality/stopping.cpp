#include "planner/labeling/quality/stopping.hpp"

#include <algorithm>
#include <cmath>

namespace leadline::planner {

double sure_accuracy(double accuracy, double items) {
  // A model that sits at its target crosses this many standard errors in under 5% of campaigns, though it is assessed
  // each time that the sample grows by a tenth, from 20 items to 4,096.
  const double z = 2.5 + 0.3 * std::max(0.0, std::log(items / 200));
  return wilson_bound(accuracy, items, -z);
}

bool has_reached(const AccuracyEvidence& evidence, double target) {
  return evidence.lead_over_baseline >= kZ95 && !evidence.misses_a_class &&
         sure_accuracy(evidence.accuracy, evidence.effective_items) >= target;
}

std::optional<std::size_t> plateau_start(std::size_t labels, std::size_t patience) {
  const std::size_t stretch = std::max(patience, labels / 2);
  return labels >= stretch + kFewestScoredItems ? std::optional(labels - stretch) : std::nullopt;
}

bool has_levelled_off(const AccuracyEvidence& evidence, std::span<const double> gains) {
  constexpr double kSlightGain = 0.01;
  constexpr std::size_t kQuietAssessments = 3;
  // A curve is also flat before it starts to rise, so a model that has learnt nothing is given far longer.
  constexpr double kItemsToGiveUp = 50;
  const bool has_learnt = evidence.lead_over_baseline > 0 && !evidence.misses_a_class;
  return (has_learnt || evidence.effective_items >= kItemsToGiveUp) && gains.size() >= kQuietAssessments &&
         std::ranges::max(gains.last(kQuietAssessments)) < kSlightGain;
}

}  // namespace leadline::planner
