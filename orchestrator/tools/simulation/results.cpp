#include "orchestrator/tools/simulation/results.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

namespace leadline::simulation {

bool is_whole(const Results& results) {
  if (results.arms.empty() || results.arms[0].runs.empty() || results.checkpoints.empty()) return false;
  const std::vector<Run>& first = results.arms[0].runs;
  const auto matches_first = [&](const Run& run, const Run& same_seed) {
    const auto name = &Metrics::value_type::first;
    return run.seed == same_seed.seed && run.curve.size() == results.checkpoints.size() &&
           run.minutes.size() == run.curve.size() && run.metrics.contains(results.metric) &&
           std::ranges::equal(run.metrics, first[0].metrics, {}, name, name);
  };
  return std::ranges::all_of(results.arms,
                             [&](const Arm& arm) { return std::ranges::equal(arm.runs, first, matches_first); });
}

const Arm* Results::find(const std::string& name) const {
  const auto arm = std::ranges::find(arms, name, &Arm::name);
  return arm == arms.end() ? nullptr : &*arm;
}

void merge(Results& results, const Results& more, const std::string& source) {
  const auto refuse = [&](const std::string& why) {
    throw std::invalid_argument(fmt::format("{} cannot be merged with the others: {}.", source, why));
  };
  if (more.conditions != results.conditions) {
    refuse(fmt::format("it ran on {}, and they on {}", more.conditions, results.conditions));
  }
  const auto is_same_arm = [](const Arm& a, const Arm& b) { return a.model == b.model && a.rule == b.rule; };
  if (more.settings != results.settings || more.checkpoints != results.checkpoints ||
      !std::ranges::equal(more.arms, results.arms, is_same_arm)) {
    refuse("its study, rules or models differ");
  }
  for (std::size_t index = 0; index < results.arms.size(); ++index) {
    std::vector<Run>& runs = results.arms[index].runs;
    runs.insert(runs.end(), more.arms[index].runs.begin(), more.arms[index].runs.end());
    std::ranges::sort(runs, {}, &Run::seed);
    if (const auto twice = std::ranges::adjacent_find(runs, {}, &Run::seed); twice != runs.end()) {
      refuse(fmt::format("seed {} would count twice", twice->seed));
    }
  }
  if (!is_whole(results)) refuse("it has other metrics");
}

}  // namespace leadline::simulation
