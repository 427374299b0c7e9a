#include "orchestrator/tools/assessment/findings.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "orchestrator/present/report/page.hpp"
#include "orchestrator/present/summary/campaign.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "orchestrator/formats/table/spelling.hpp"
#include "planner/assessment/temperature.hpp"

namespace leadline {
namespace {

using summary::number_text;
using summary::percent_text;

std::string figure_text(const Json& value) {
  return value.is_null() ? "infinite" : fmt::format("{:.4g}", value.get<double>());
}

double promised_coverage(const Json& figures) { return 1 - figures["alpha"].get<double>(); }

std::string temperature_sentence(const Json& figures) {
  const double temperature = figures["temperature"];
  const char* meaning = "the model's confidence is about right";
  if (temperature > 1.1) meaning = "the model is overconfident";
  if (temperature < 0.9) meaning = "the model is underconfident";
  if (figures["accuracy"] == 1) meaning = "these rows hold no mistake, so do not rely on it";
  if (temperature > 0.99 * planner::kHighestTemperature) meaning = "the model does no better than chance";
  return fmt::format("The temperature is {:.3g}: {}.", temperature, meaning);
}

Finding scores_finding(const Json& figures) {
  Finding finding{"Scores", {temperature_sentence(figures)}};
  finding.table.columns = {{""},          {"Accuracy", true}, {"95% interval", true},
                           {"NLL", true}, {"Brier", true},    {"ECE", true}};
  const auto add = [&](const char* name, const Json& scores) {
    finding.table.rows.push_back(
        {name, percent_text(scores, "accuracy"),
         percent_text(scores, "accuracy_lower") + " to " + percent_text(scores, "accuracy_upper"),
         number_text(scores, "nll", 4), number_text(scores, "brier", 4), number_text(scores, "ece", 4)});
    finding.charts.push_back(summary::reliability_chart(scores["bins"]));
    finding.charts.back().title = name;
  };
  add("As given", figures);
  if (figures.contains("after")) {
    add("After scaling", figures["after"]);
    finding.sentences.emplace_back(
        "For the figures after scaling, each half of the rows used the other half's temperature.");
  } else {
    finding.sentences.push_back(
        fmt::format("Testing it on rows that did not fit it takes {} rows.", planner::kRowsToHoldOut));
  }
  return finding;
}

Finding reliability_finding(const Json& figures) {
  Finding finding{"Reliability", {fmt::format("ECE is over {}.", figures["binning"].get<std::string>())}};
  finding.table.columns = {{"Bin"}, {"Rows", true}, {"Predicted", true}, {"Observed", true}};
  for (const Json& bin : figures["bins"]) {
    if (bin["count"] == 0) continue;
    finding.table.rows.push_back({number_text(bin, "lower", 1) + " to " + number_text(bin, "upper", 1),
                                  bin["count"].dump(), percent_text(bin, "confidence"),
                                  percent_text(bin, "frequency")});
  }
  return finding;
}

std::string threshold_sentence(const Json& figures) {
  const std::string promise = fmt::format("{:g}%", 100 * promised_coverage(figures));
  const bool sets = figures.contains("classes");
  if (figures["threshold"].is_null()) {
    return fmt::format("Covering {} takes at least {} rows, and there are {}, so {}.", promise,
                       figures["rows_needed"].dump(), figures["rows"].dump(),
                       sets ? "each set holds every class" : "the interval is infinite");
  }
  const std::string threshold = figure_text(figures["threshold"]);
  if (sets) {
    return fmt::format(
        "The classes with a probability of at least {:.4g} hold the truth {} of the time, and number {} on average.",
        1 - figures["threshold"].get<double>(), promise, number_text(figures, "mean_set_size", 2));
  }
  const std::string interval = figures["score"] == "absolute" ? "The prediction ± " + threshold
                               : figures["score"] == "normalised"
                                   ? "The prediction ± " + threshold + " × its uncertainty"
                                   : "The band, widened by " + threshold + " at each end,";
  return fmt::format("{} holds the truth {} of the time, and is {} wide on average.", interval, promise,
                     figure_text(figures["mean_width"]));
}

Finding coverage_finding(const Json& figures) {
  Finding finding{figures.contains("classes") ? "Class sets" : "Intervals", {threshold_sentence(figures)}};
  if (figures["threshold"].is_null()) return finding;
  const std::string by = figures["coverage"]["by"];
  finding.table.columns = {{by}, {"Rows", true}, {"Covered", true}, {"95% interval", true}};
  chart::Chart chart{.title = "Coverage", .x = {.label = by}, .y = {"Covered", 0, 1.03, chart::Axis::Ticks::kPercent}};
  chart::Bars bars{.width = 0.6};
  std::vector<std::string> short_of_promise;
  for (const Json& group : figures["coverage"]["groups"]) {
    finding.table.rows.push_back({group["name"], group["rows"].dump(), percent_text(group, "coverage"),
                                  percent_text(group, "lower") + " to " + percent_text(group, "upper")});
    chart.x.categories.push_back(group["name"]);
    bars.x.push_back(static_cast<double>(bars.x.size()));
    bars.y.push_back(group["coverage"]);
    if (group["upper"] < promised_coverage(figures)) short_of_promise.push_back(group["name"]);
  }
  finding.sentences.emplace_back(
      "That is an average over new rows drawn as these were, and not a promise for each group.");
  if (!short_of_promise.empty()) {
    finding.sentences.push_back(fmt::format("It falls short for {} {}.", by, quote_list(short_of_promise)));
  }
  chart.layers = {bars, chart::Guide{"Promised on average", promised_coverage(figures)}};
  finding.charts = {chart};
  return finding;
}

Finding stream_finding(const Json& figures) {
  const Json& stream = figures["adaptive"];
  const auto line = [&](const char* name, const char* key, chart::Ink ink) {
    return chart::Line{name, summary::numbers(stream["course"]["row"]), summary::numbers(stream["course"][key]), ink};
  };
  return {
      .heading = "Drift",
      .sentences = {fmt::format(
                        "After the first {} rows, the adaptive threshold covered {}, and one fixed on those rows {}.",
                        stream["first_rows"].dump(), percent_text(stream, "coverage"),
                        percent_text(stream, "fixed_coverage")),
                    fmt::format("The threshold for the next row is {}.", figure_text(stream["next_threshold"]))},
      .charts = {{.title = "Coverage along the stream",
                  .x = {.label = "Row", .ticks = chart::Axis::Ticks::kWhole},
                  .y = {"Covered", 0, 1.03, chart::Axis::Ticks::kPercent},
                  .layers = {chart::Guide{"Promised", promised_coverage(figures)},
                             line("Fixed", "fixed_coverage", chart::nth_ink(1)),
                             line("Adaptive", "coverage", chart::nth_ink(0))}}}};
}

}  // namespace

std::vector<Finding> findings_of(const Json& figures) {
  std::vector<Finding> findings;
  if (figures.contains("classes")) {
    findings = {scores_finding(figures), reliability_finding(figures)};
  } else {
    findings = {{"Errors",
                 {fmt::format("The RMSE is {}. On average, the prediction less the truth is {}.",
                              figure_text(figures["rmse"]), figure_text(figures["bias"]))}}};
  }
  findings.push_back(coverage_finding(figures));
  if (figures.contains("adaptive")) findings.push_back(stream_finding(figures));
  return findings;
}

std::string assessment_report(const Json& figures, std::string_view source) {
  report::Page page(fmt::format("Assessment of {}", source), fmt::format("{} predictions", figures["rows"].dump()));
  if (figures.contains("classes")) {
    page.figures({{"Accuracy", percent_text(figures, "accuracy")},
                  {"ECE", number_text(figures, "ece", 3)},
                  {"Temperature", number_text(figures, "temperature", 2)},
                  {"Mean set size", number_text(figures, "mean_set_size", 2)}});
  } else {
    page.figures({{"RMSE", figure_text(figures["rmse"])},
                  {"Threshold", figure_text(figures["threshold"])},
                  {"Mean width", figure_text(figures["mean_width"])}});
  }
  for (const Finding& finding : findings_of(figures)) {
    page.heading(finding.heading);
    page.paragraph(fmt::format("{}", fmt::join(finding.sentences, " ")));
    if (finding.charts.size() == 1) page.chart(finding.charts[0], 260);
    if (finding.charts.size() > 1) page.charts(finding.charts);
    if (!finding.table.rows.empty()) page.table(finding.table);
  }
  return page.html();
}

}  // namespace leadline
