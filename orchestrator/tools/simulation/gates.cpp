#include "orchestrator/tools/simulation/gates.hpp"

#include <algorithm>
#include <stdexcept>

#include <boost/math/statistics/univariate_statistics.hpp>
#include <fmt/core.h>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/formats/table/numbers.hpp"
#include "orchestrator/formats/table/spelling.hpp"
#include "orchestrator/tools/simulation/comparison.hpp"

namespace leadline::simulation {
namespace {

/// The chance that a harmless change fails, shared among all the tests of one comparison. It is under the 5% that is
/// promised, since Student's test is exact only for normal differences.
constexpr double kFalseAlarms = 0.04;
/// Another processor may round differently.
constexpr double kRoundingLoss = 1e-6;

[[noreturn]] void refuse_figure(const std::string& gate, const std::string& figure, const Metrics& figures) {
  std::vector<std::string> names;
  for (const auto& [name, value] : figures) {
    if (!name.ends_with("_lower") && !name.ends_with("_upper")) names.push_back(name);
  }
  throw std::invalid_argument(fmt::format("The gate {} names no figure; {}", quote_cell(gate), suggest(figure, names)));
}

std::size_t count_asked(const Results& results) { return std::ranges::count(results.arms, false, &Arm::is_reference); }

/// The study's own arm meets the baseline's own, whatever each is called. Others meet their namesakes.
const Arm* counterpart(const Arm& arm, const Results& results, const Results& baseline) {
  const Arm* own = baseline.find(baseline.own_arm);
  if (own == nullptr && count_asked(baseline) == 1) own = &baseline.arms.front();
  const Arm* namesake = baseline.find(arm.name);
  const bool namesake_was_asked = namesake != nullptr && !namesake->is_reference;
  if (arm.name == results.own_arm && own != nullptr) return own;
  if (namesake_was_asked) return namesake;
  return count_asked(results) == 1 || arm.name == results.own_arm ? own : namesake;
}

GateResult check_against(const Results& results, const Arm& arm, const Arm& saved, bool same_checkpoints,
                         double margin) {
  // Each arm takes two one-sided tests, and an interval has two sides.
  const double confidence = 1 - kFalseAlarms / count_asked(results);
  const bool gave_up_picking = arm.rule == kRandomRule && saved.rule != kRandomRule;
  GateResult result{arm.name, "no worse than the baseline", true,
                    fmt::format("against the baseline's {}, {} changed", saved.name, results.metric)};
  const auto test = [&](const char* where, const std::function<double(const Run&)>& value_of) {
    const Estimate change = estimate(paired_differences(arm, saved, value_of), confidence);
    const double least_loss = results.higher_is_better() ? -change.upper : change.lower;
    const double most_loss = results.higher_is_better() ? -change.lower : change.upper;
    result.passed &= (gave_up_picking ? most_loss : least_loss) <= margin + kRoundingLoss;
    result.message +=
        fmt::format(" by {:+.3g} ({:+.3g} to {:+.3g}) {}", change.mean, change.lower, change.upper, where);
  };
  test("at the end", [](const Run& run) { return run.curve.back(); });
  if (same_checkpoints) {
    result.message += ", and";
    test("over the whole curve", [](const Run& run) { return boost::math::statistics::mean(run.curve); });
  }
  if (gave_up_picking && !result.passed)
    result.message += "; a switch to random must be shown to lose no more than --margin";
  return result;
}

}  // namespace

Gate::Gate(const std::string& text) : text_(text) {
  const std::size_t sign = text.find_last_of("<>");
  if (sign != std::string::npos) {
    figure_ = fold_case(text.substr(0, sign));
    is_ceiling_ = text[sign] == '<';
    allows_equal_ = text[sign + 1] == '=';
    bound_ = fold_case(text.substr(sign + (allows_equal_ ? 2 : 1)));
  }
  // Before the runs, which may take hours: every figure starts with a letter.
  if (figure_.empty() || (!plain_number(bound_) && std::isalpha(static_cast<unsigned char>(bound_[0])) == 0)) {
    throw std::invalid_argument(
        fmt::format("{} is not a gate; write one in quotes, as 'rmse_mm<2.5' or 'accuracy>=0.8'.", quote_cell(text)));
  }
}

std::vector<GateResult> Gate::check(const Results& results) const {
  std::vector<GateResult> checked;
  for (const Arm& arm : results.arms) {
    const Metrics figures = summarise(results, arm).figures();
    if (arm.is_reference || !figures.contains(figure_)) continue;
    const std::optional<double> number = plain_number(bound_);
    if (!number && !figures.contains(bound_)) refuse_figure(text_, bound_, figures);
    const double value = figures.at(figure_);
    const double bound = number ? *number : figures.at(bound_);
    std::string message = fmt::format("{} is {:.4g}", figure_, value);
    if (!number) message += fmt::format(", and {} is {:.4g}", bound_, bound);
    if (std::isnan(value) || std::isnan(bound)) {
      message = (std::isnan(value) ? figure_ : bound_) +
                " has no value: the target was not reached, or there are too few seeds or rows";
    }
    checked.push_back(
        {arm.name, text_, (is_ceiling_ ? value < bound : value > bound) || (allows_equal_ && value == bound), message});
  }
  if (checked.empty()) refuse_figure(text_, figure_, summarise(results, results.arms.front()).figures());
  return checked;
}

std::vector<GateResult> check_baseline(const Results& results, const Results& baseline, const std::string& source,
                                       double margin) {
  const bool same_task = !results.task.empty() && baseline.task == results.task;
  if ((baseline.conditions != results.conditions && !same_task) || baseline.metric != results.metric) {
    throw std::invalid_argument(fmt::format("{} ran on {}, and this run on {}; save a new baseline.", source,
                                            baseline.conditions, results.conditions));
  }
  if (paired_differences(results.arms.front(), baseline.arms.front(), &Run::seed).size() < 2) {
    throw std::invalid_argument(
        source + " must share two or more seeds with this run, to tell a loss from luck; use the same --seeds.");
  }
  std::vector<GateResult> checked;
  for (const Arm& arm : results.arms) {
    if (arm.is_reference) continue;
    const Arm* saved = counterpart(arm, results, baseline);
    if (saved == nullptr) {
      throw std::invalid_argument(
          fmt::format("{} has no runs to compare {} with; save a new baseline.", source, quote_cell(arm.name)));
    }
    checked.push_back(check_against(results, arm, *saved, baseline.checkpoints == results.checkpoints, margin));
  }
  return checked;
}

}  // namespace leadline::simulation
