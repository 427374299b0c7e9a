#include "orchestrator/studies/calibration/verdict.hpp"

#include <fmt/core.h>

namespace leadline {

Judgement judge(CurveFit& fit) {
  const std::optional<planner::ToleranceVerdict> verdict = fit.model().verdict();
  if (!verdict) return {};
  if (*verdict == planner::ToleranceVerdict::kPass) return {api::Verdict::kPass};
  return {*verdict == planner::ToleranceVerdict::kFail ? api::Verdict::kFail : api::Verdict::kInconclusive};
}

std::optional<std::string> ending_of(CurveFit& fit) {
  if (!fit.model().finished()) return std::nullopt;
  const std::optional<std::size_t> budget = fit.setup().planner.max_samples;
  if (budget && fit.learnt().size() >= *budget) return fmt::format("The budget of {} placements is spent.", *budget);
  return "The closing placements are done.";
}

}  // namespace leadline
