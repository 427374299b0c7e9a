#include "planner/labeling/quality/pace.hpp"

#include <algorithm>
#include <cmath>

#include "planner/labeling/options.hpp"
#include "planner/labeling/quality/stopping.hpp"

namespace leadline::planner {

double AuditPace::share(std::size_t asked) const {
  constexpr std::size_t kYoung = 50;  // Until then every pick teaches much.
  constexpr double kBrisk = 0.25;
  constexpr double kConfirming = 0.75;
  if (usual_share == 0) return 0;
  if (asked < kFewestLabelsToGuide) return 1;  // These would be drawn by lot anyway.
  if (!evidence) return std::max(usual_share, asked < kYoung ? 0 : kBrisk);
  if (!target) return usual_share;

  // A target is within reach if about as many audits as there are labels would confirm it. Otherwise picks do more.
  const auto within_reach = [&](double accuracy) {
    return sure_accuracy(accuracy, 200 + static_cast<double>(asked)) >= *target;
  };
  if (evidence->lead_over_baseline > 0 && !evidence->misses_a_class && within_reach(evidence->accuracy)) {
    return std::max(usual_share, kConfirming);
  }
  const double if_unlucky = wilson_bound(evidence->accuracy, evidence->effective_items, kZ95);
  return std::max(usual_share, within_reach(if_unlucky) ? kBrisk : 0);
}

bool is_audit(std::size_t pick, double share) {
  return std::floor(static_cast<double>(pick) * share) > std::floor(static_cast<double>(pick - 1) * share);
}

bool is_assessment_due(std::size_t changes, std::size_t assessed_labels, bool urgent) {
  constexpr std::size_t kFewestChanges = 5;
  return changes >= std::max(kFewestChanges, assessed_labels / (urgent ? 10 : 4));
}

}  // namespace leadline::planner
