#include "orchestrator/tools/simulation/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include <boost/math/distributions/students_t.hpp>
#include <nlohmann/json.hpp>

namespace leadline::simulation {
namespace {

Estimate over_seeds(const Arm& arm, const std::function<double(const Run&)>& value_of) {
  std::vector<double> values(arm.runs.size());
  std::ranges::transform(arm.runs, values.begin(), value_of);
  return estimate(values);
}

Json number_or_null(double value) { return std::isnan(value) ? Json() : Json(value); }

void put(Json& json, const std::string& name, const Estimate& value) {
  json[name] = number_or_null(value.mean);
  json[name + "_lower"] = number_or_null(value.lower);
  json[name + "_upper"] = number_or_null(value.upper);
}

struct MeanCurve {
  MeanCurve(const Results& results, const Arm& arm) : samples(results.checkpoints.begin(), results.checkpoints.end()) {
    for (std::size_t at = 0; at < samples.size(); ++at) {
      const Estimate value = over_seeds(arm, [&](const Run& run) { return run.curve[at]; });
      mean.push_back(value.mean);
      lower.push_back(value.lower);
      upper.push_back(value.upper);
      minutes.push_back(over_seeds(arm, [&](const Run& run) { return run.minutes[at]; }).mean);
    }
  }

  std::vector<double> samples, minutes, mean, lower, upper;
};

/// The cost at which `values` reach the target for good, between checkpoints. NaN if they do not.
double cost_to_reach(double target, bool higher_is_better, const std::vector<double>& values,
                     const std::vector<double>& costs) {
  std::size_t first = values.size();
  while (first > 0 && (higher_is_better ? values[first - 1] >= target : values[first - 1] <= target)) --first;
  if (first == values.size()) return NAN;
  if (first == 0) return costs[0];
  return std::lerp(costs[first - 1], costs[first], (target - values[first - 1]) / (values[first] - values[first - 1]));
}

void put_costs(Json& json, const MeanCurve& curve, double target, bool higher_is_better) {
  json["target"] = target;
  const std::vector<double>& best = higher_is_better ? curve.upper : curve.lower;
  const std::vector<double>& worst = higher_is_better ? curve.lower : curve.upper;
  for (const auto& [name, costs] :
       {std::pair{"samples_to_target", &curve.samples}, {"minutes_to_target", &curve.minutes}}) {
    put(json, name,
        {cost_to_reach(target, higher_is_better, curve.mean, *costs),
         cost_to_reach(target, higher_is_better, best, *costs),
         cost_to_reach(target, higher_is_better, worst, *costs)});
  }
}

Json compare_arm(const Results& results, const Arm& arm) {
  Json json = {{"model", arm.model}, {"rule", arm.rule}};
  for (const auto& metric : arm.runs.front().metrics) {
    put(json, metric.first, over_seeds(arm, [&](const Run& run) { return run.metrics.at(metric.first); }));
  }
  const MeanCurve curve(results, arm);
  json["curve"] = {{"samples", results.checkpoints}, {"minutes", curve.minutes}, {"mean", curve.mean}};
  if (arm.runs.size() > 1) json["curve"].update({{"lower", curve.lower}, {"upper", curve.upper}});

  for (const Arm& other : results.arms) {
    if (other.model != arm.model || (other.rule != "random" && other.rule != "sweep")) continue;
    if (&other != &arm) put(json, "difference_from_" + other.rule, *paired_difference(arm, other, results.metric));
  }
  // One target for every arm, so that their costs can be compared.
  const auto random = std::ranges::find(results.arms, "random", &Arm::rule);
  const Arm& yardstick = random == results.arms.end() ? arm : *random;
  const double target =
      results.target.value_or(over_seeds(yardstick, [](const Run& run) { return run.curve.back(); }).mean);
  put_costs(json, curve, target, results.higher_is_better());
  return json;
}

}  // namespace

Estimate estimate(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() < 2) return {mean, NAN, NAN};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double half_width =
      quantile(boost::math::students_t(count - 1), 0.975) * std::sqrt(squares / (count - 1) / count);
  return {mean, mean - half_width, mean + half_width};
}

std::optional<Estimate> paired_difference(const Arm& arm, const Arm& other, const std::string& metric) {
  std::vector<double> differences;
  for (const Run& run : arm.runs) {
    const auto twin = std::ranges::lower_bound(other.runs, run.seed, {}, &Run::seed);
    if (twin != other.runs.end() && twin->seed == run.seed)
      differences.push_back(run.metrics.at(metric) - twin->metrics.at(metric));
  }
  return differences.empty() ? std::nullopt : std::optional(estimate(differences));
}

Json compare_arms(const Results& results) {
  Json rules;
  for (const Arm& arm : results.arms) rules[arm.name] = compare_arm(results, arm);
  return rules;
}

}  // namespace leadline::simulation
