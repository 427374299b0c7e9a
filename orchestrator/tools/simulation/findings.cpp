#include "orchestrator/tools/simulation/findings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "orchestrator/present/report/markup.hpp"
#include "orchestrator/present/report/page.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline::simulation {
namespace {

using summary::number_text;
using summary::numbers;
using summary::part;

std::string with_interval(const Json& figures, const std::string& name, int decimals, bool with_sign = false) {
  const auto text = [&](const char* suffix) {
    return number_text(figures, (name + suffix).c_str(), decimals, with_sign);
  };
  if (part(figures, (name + "_lower").c_str()).is_null()) return text("");
  return fmt::format("{} ({} to {})", text(""), text("_lower"), text("_upper"));
}

chart::Chart learning_curves(const Findings& findings, const char* cost, const char* label) {
  const bool is_accuracy = findings.results.higher_is_better();
  chart::Chart curves{.title = fmt::format("By {}", cost), .x = {.label = label, .min = 0}};
  curves.y = is_accuracy ? chart::Axis{.label = "Accuracy on held-out items", .ticks = chart::Axis::Ticks::kPercent}
                         : chart::Axis{.label = "RMSE of the learnt curve (mm)", .min = 0};
  std::size_t inks = 0;
  for (const Arm& arm : findings.results.arms) {
    const Json& curve = findings.rules[arm.name]["curve"];
    const chart::Ink ink = chart::nth_ink(inks++);
    if (curve.contains("lower")) {
      curves.layers.emplace_back(
          chart::Band{"", numbers(curve[cost]), numbers(curve["lower"]), numbers(curve["upper"]), ink, 0.15});
    }
    curves.layers.emplace_back(
        chart::Line{arm.name, numbers(curve[cost]), numbers(curve["mean"]), ink, arm.is_reference});
  }
  curves.layers.emplace_back(chart::Guide{"target", findings.rules.front()["target"]});
  return curves;
}

summary::Table all_metrics(const Findings& findings) {
  summary::Table table{.columns = {{"Rule"}}};
  const Metrics& metrics = findings.results.arms.front().runs.front().metrics;
  for (const auto& metric : metrics) table.columns.push_back({metric.first, true});
  for (const Arm& arm : findings.results.arms) {
    summary::Row& row = table.rows.emplace_back(1, arm.name);
    for (const auto& metric : metrics) {
      const int decimals = metric.first == "samples" || metric.first == "minutes" ? 1 : 3;
      row.push_back(number_text(findings.rules[arm.name], metric.first.c_str(), decimals));
    }
  }
  return table;
}

std::size_t count_failures(const std::vector<Check>& checks) {
  return static_cast<std::size_t>(std::ranges::count(checks, false, &Check::passed));
}

}  // namespace

bool Findings::passed() const { return count_failures(checks) == 0; }

Json Findings::json() const {
  Json json = results_json(results);
  json["seeds"] = results.arms.front().runs.size();
  json["rules"] = rules;
  json["passed"] = passed();
  json["gates"] = Json::array();
  for (const Check& check : checks) {
    json["gates"].push_back(
        {{"rule", check.arm}, {"gate", check.gate}, {"passed", check.passed}, {"message", check.message}});
  }
  return json;
}

std::string Findings::junit() const {
  // Each arm's run is a case too, since CI servers take a report with no cases for a failure.
  std::vector<Check> cases;
  cases.reserve(results.arms.size() + checks.size());
  for (const Arm& arm : results.arms) {
    cases.push_back({arm.name, "runs to its end", true,
                     results.metric + " is " + with_interval(rules[arm.name], results.metric, 3)});
  }
  cases.insert(cases.end(), checks.begin(), checks.end());

  using report::escape;
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n",
      escape(results.study), cases.size(), count_failures(cases));
  for (const Check& check : cases) {
    xml += fmt::format(R"(    <testcase classname="{}.{}" name="{}">)", escape(results.study), escape(check.arm),
                       escape(check.gate));
    xml += check.passed ? "<system-out>" + escape(check.message) + "</system-out>"
                        : "<failure message=\"" + escape(check.message) + "\"/>";
    xml += "</testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

std::string Findings::subtitle() const {
  const std::size_t seeds = results.arms.front().runs.size();
  return fmt::format("{} seed{} on {}", seeds, seeds == 1 ? "" : "s", results.conditions);
}

summary::Table Findings::table() const {
  const int decimals = results.higher_is_better() ? 3 : 2;
  summary::Table table{.columns = {{"Rule"},
                                   {results.higher_is_better() ? "Accuracy" : "RMSE (mm)", true},
                                   {"Against random", true},
                                   {"Samples to target", true},
                                   {"Minutes to target", true}}};
  for (const Arm& arm : results.arms) {
    const Json& figures = rules[arm.name];
    const bool reached = !figures["samples_to_target"].is_null();
    table.rows.push_back({arm.name, with_interval(figures, results.metric, decimals),
                          with_interval(figures, "difference_from_random", decimals, true),
                          reached ? number_text(figures, "samples_to_target", 1) : "not reached",
                          number_text(figures, "minutes_to_target", 0)});
  }
  return table;
}

std::string Findings::legend() const {
  return fmt::format("Means at the end, with 95% intervals; differences are paired by seed. The target is {} {:.3g}{}.",
                     results.metric, rules.front()["target"].get<double>(),
                     results.target ? "" : ", where random ends");
}

std::string Findings::html() const {
  report::Page page("Simulation of " + results.study, subtitle());
  if (!checks.empty()) {
    page.banner(passed() ? summary::Tone::kGood : summary::Tone::kBad, passed() ? "Passed" : "Failed",
                fmt::format("{} of {} checks were met.", checks.size() - count_failures(checks), checks.size()));
  }
  page.heading("Comparison");
  page.table(table());
  page.paragraph(legend());
  page.heading("Learning curves");
  page.chart(learning_curves(*this, "samples", "Samples"));
  page.chart(learning_curves(*this, "minutes", "Operator's time (minutes)"));
  if (!checks.empty()) {
    summary::Table gates{.columns = {{"Rule"}, {"Gate"}, {"Result"}, {"Figure"}}};
    for (const Check& check : checks)
      gates.rows.push_back({check.arm, check.gate, check.passed ? "passed" : "FAILED", check.message});
    page.heading("Gates");
    page.table(gates);
  }
  page.heading("Every figure");
  page.table(all_metrics(*this));
  return page.html();
}

}  // namespace leadline::simulation
