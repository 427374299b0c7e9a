#include "orchestrator/tools/simulation/gates.hpp"

#include <cmath>
#include <stdexcept>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/tools/simulation/comparison.hpp"
#include "orchestrator/formats/table/numbers.hpp"
#include "orchestrator/formats/table/spelling.hpp"

namespace leadline::simulation {
namespace {

/// With few seeds hardly any loss is beyond doubt, so a large one fails by its size alone.
constexpr double kToleratedLoss = 0.1;
/// Another processor may round differently.
constexpr double kRoundingLoss = 1e-6;

[[noreturn]] void refuse_figure(const std::string& gate, const std::string& figure, const Json& rules) {
  std::vector<std::string_view> figures;
  for (auto field = rules.front().begin(); field != rules.front().end(); ++field) {
    const std::string& name = field.key();
    if (field->is_number() && !name.ends_with("_lower") && !name.ends_with("_upper")) figures.emplace_back(name);
  }
  throw std::invalid_argument(
      fmt::format("The gate {} names no figure; {}", quote_cell(gate), suggest(figure, figures)));
}

Check check_against(const Results& results, const Arm& arm, const Arm& saved, const std::string& source) {
  const std::optional<Estimate> change = paired_difference(arm, saved, results.metric);
  if (!change) throw std::invalid_argument(source + " shares no seed with this run; use the same --seeds.");
  double error = 0;
  for (const Run& run : saved.runs) error += run.metrics.at(results.metric) / static_cast<double>(saved.runs.size());
  if (results.higher_is_better()) error = 1 - error;
  const double loss = results.higher_is_better() ? -change->mean : change->mean;
  const double least_loss = results.higher_is_better() ? -change->upper : change->lower;
  const bool is_worse = least_loss > kRoundingLoss * error || loss > kToleratedLoss * error;
  const std::string interval =
      std::isnan(change->lower) ? "" : fmt::format(" ({:+.3g} to {:+.3g})", change->lower, change->upper);
  return {arm.name, "no worse than the baseline", !is_worse,
          fmt::format("{} changed by {:+.3g}{}", results.metric, change->mean, interval)};
}

}  // namespace

Gate::Gate(const std::string& text) : text_(text) {
  const std::size_t sign = text.find_first_of("<>");
  std::optional<double> bound;
  if (sign != std::string::npos) {
    figure_ = fold_case(text.substr(0, sign));
    is_ceiling_ = text[sign] == '<';
    allows_equal_ = text[sign + 1] == '=';
    bound = plain_number(trim_cell(std::string_view(text).substr(sign + (allows_equal_ ? 2 : 1))));
  }
  if (!bound || figure_.empty()) {
    throw std::invalid_argument(
        fmt::format("{} is not a gate; write one in quotes, as 'rmse_mm<2.5' or 'accuracy>=0.8'.", quote_cell(text)));
  }
  bound_ = *bound;
}

std::vector<Check> Gate::check(const Results& results, const Json& rules) const {
  std::vector<Check> checks;
  for (const Arm& arm : results.arms) {
    const Json& figures = rules.at(arm.name);
    if (arm.is_reference || !figures.contains(figure_)) continue;
    const Json& value = figures[figure_];
    if (value.is_null()) {
      checks.push_back(
          {arm.name, text_, false, figure_ + " has no value: the target was not reached, or there is only one seed"});
    } else if (value.is_number()) {
      const double number = value;
      const bool passed = (is_ceiling_ ? number < bound_ : number > bound_) || (allows_equal_ && number == bound_);
      checks.push_back({arm.name, text_, passed, fmt::format("{} is {:.4g}", figure_, number)});
    }
  }
  if (checks.empty()) refuse_figure(text_, figure_, rules);
  return checks;
}

std::vector<Check> check_baseline(const Results& results, const Results& baseline, const std::string& source) {
  if (baseline.conditions != results.conditions || baseline.metric != results.metric) {
    throw std::invalid_argument(fmt::format("{} ran on {}, and this run on {}; save a new baseline.", source,
                                            baseline.conditions, results.conditions));
  }
  std::vector<Check> checks;
  for (const Arm& arm : results.arms) {
    if (arm.is_reference) continue;
    const Arm* saved = baseline.find(arm.name);
    if (saved == nullptr) {
      throw std::invalid_argument(
          fmt::format("{} has no runs of {}; save a new baseline.", source, quote_cell(arm.name)));
    }
    checks.push_back(check_against(results, arm, *saved, source));
  }
  return checks;
}

}  // namespace leadline::simulation
