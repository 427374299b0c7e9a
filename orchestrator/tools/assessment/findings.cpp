#include "orchestrator/tools/assessment/findings.hpp"

#include <cmath>

#include <fmt/format.h>

#include "orchestrator/formats/table/spelling.hpp"
#include "orchestrator/present/report/page.hpp"
#include "orchestrator/present/summary/campaign.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "planner/assessment/temperature.hpp"

namespace leadline {
namespace {

using summary::kUnknown;
using summary::number_text;
using summary::percent_text;

std::string figure_text(double value) { return value == INFINITY ? "infinite" : fmt::format("{:.4g}", value); }

std::string interval_text(double lower, double upper) { return percent_text(lower) + " to " + percent_text(upper); }

std::string temperature_sentence(const ClassifierFigures& figures, std::size_t rows) {
  const char* meaning = "the model's confidence is about right";
  if (figures.temperature > 1.1) meaning = "the model is overconfident";
  if (figures.temperature < 0.9) meaning = "the model is underconfident";
  if (figures.scores.accuracy == 1) meaning = "these rows hold no mistake, so do not rely on it";
  if (figures.temperature > 0.99 * planner::kHighestTemperature) meaning = "the model does no better than chance";
  if (!figures.after) meaning = "that is too few to rely on it, or to test it on rows that did not fit it";
  return fmt::format("The temperature is {:.3g}, from {} rows: {}.", figures.temperature, rows, meaning);
}

Finding scores_finding(const ClassifierFigures& figures, std::size_t rows) {
  Finding finding{"Scores", {temperature_sentence(figures, rows)}};
  finding.grid.columns = {{""},          {"Rows", true},  {"Accuracy", true}, {"95% interval", true},
                          {"NLL", true}, {"Brier", true}, {"ECE", true}};
  const auto add = [&](const char* name, const ClassifierScores& scores) {
    finding.grid.rows.push_back({name, std::to_string(rows), percent_text(scores.accuracy),
                                 interval_text(scores.accuracy_lower, scores.accuracy_upper),
                                 number_text(scores.nll, 4), number_text(scores.brier, 4), number_text(scores.ece, 4)});
    finding.charts.emplace_back(summary::reliability_chart(scores.bins)).title = name;
  };
  add("As given", figures.scores);
  if (figures.after) {
    add("After scaling", figures.after->scores);
    finding.sentences.emplace_back(
        "For the figures after scaling, each half of the rows used the other half's temperature.");
  }
  const auto [accuracy, nll, brier] = figures.base_rate;
  finding.grid.rows.push_back({"Base rate", std::to_string(rows), percent_text(accuracy), kUnknown, number_text(nll, 4),
                               number_text(brier, 4), kUnknown});
  finding.sentences.emplace_back("The base rate is the score of giving every row the classes' shares.");
  if (figures.scores.accuracy_lower <= accuracy) {
    finding.sentences.emplace_back("These rows do not show the model to beat always naming the commonest class.");
  }
  return finding;
}

Finding classes_finding(const ClassifierFigures& figures) {
  Finding finding{"Classes", {"Recall is of a class's rows, and precision of the rows predicted to be in it."}};
  finding.grid.columns = {{"Class"}, {"Rows", true}, {"Recall", true}, {"Predicted", true}, {"Precision", true}};
  for (const auto& [name, rows, predicted, recall, precision] : figures.by_class) {
    finding.grid.rows.push_back(
        {name, std::to_string(rows), percent_text(recall), std::to_string(predicted), percent_text(precision)});
  }
  return finding;
}

Finding reliability_finding(const ClassifierFigures& figures) {
  Finding finding{"Reliability", {fmt::format("ECE is over {}.", figures.binning)}};
  finding.grid.columns = {{"Bin"}, {"Rows", true}, {"Predicted", true}, {"Observed", true}};
  for (const api::ReliabilityBin& bin : figures.scores.bins) {
    if (bin.count == 0) continue;
    finding.grid.rows.push_back({fmt::format("{:.1f} to {:.1f}", bin.lower, bin.upper), std::to_string(bin.count),
                                 percent_text(bin.confidence), percent_text(bin.frequency)});
  }
  return finding;
}

std::string threshold_sentence(const Assessment& assessment) {
  const std::string promise = fmt::format("{:g}%", 100 * (1 - assessment.alpha));
  if (assessment.threshold == INFINITY) {
    return fmt::format("Covering {} takes at least {} rows, and there are {}, so {}.", promise, assessment.rows_needed,
                       assessment.rows,
                       assessment.classifier ? "each set holds every class" : "the interval is infinite");
  }
  if (assessment.classifier) {
    return fmt::format(
        "The classes with a probability of at least {:.4g} hold the truth {} of the time, and number {:.2f} on "
        "average.",
        1 - assessment.threshold, promise, assessment.classifier->mean_set_size);
  }
  const std::string threshold = figure_text(assessment.threshold);
  std::string interval = "The prediction ± " + threshold;
  if (assessment.score == ScoreKind::kNormalised) interval += " × its uncertainty";
  if (assessment.score == ScoreKind::kQuantile) interval = "The band, widened by " + threshold + " at each end,";
  return fmt::format("{} holds the truth {} of the time, and is {} wide on average.", interval, promise,
                     figure_text(assessment.regression->mean_width));
}

Finding coverage_finding(const Assessment& assessment) {
  Finding finding{assessment.classifier ? "Class sets" : "Intervals", {threshold_sentence(assessment)}};
  if (assessment.threshold == INFINITY) return finding;
  const std::string& by = assessment.coverage.by;
  finding.grid.columns = {{by}, {"Rows", true}, {"Covered", true}, {"95% interval", true}};
  chart::Chart chart{.title = "Coverage", .x = {.label = by}, .y = {"Covered", 0, 1.03, chart::Axis::Ticks::kPercent}};
  chart::Bars bars{.width = 0.6};
  std::vector<std::string> short_of_promise;
  for (const auto& [name, rows, coverage, lower, upper] : assessment.coverage.groups) {
    finding.grid.rows.push_back({name, std::to_string(rows), percent_text(coverage), interval_text(lower, upper)});
    chart.x.categories.push_back(name);
    bars.x.push_back(static_cast<double>(bars.x.size()));
    bars.y.push_back(coverage);
    if (upper < 1 - assessment.alpha) short_of_promise.push_back(name);
  }
  finding.sentences.push_back(fmt::format(
      "That is an average over new rows drawn as these {} were, and not a promise for each group.", assessment.rows));
  if (!short_of_promise.empty()) {
    finding.sentences.push_back(fmt::format("It falls short for {} {}.", by, quote_list(short_of_promise)));
  }
  chart.layers = {bars, chart::Guide{"Promised on average", 1 - assessment.alpha}};
  finding.charts = {chart};
  return finding;
}

Finding stream_finding(const StreamCoverage& stream, const Assessment& assessment) {
  const std::vector<double> rows(stream.course.row.begin(), stream.course.row.end());
  return {
      .heading = "Drift",
      .sentences =
          {fmt::format(
               "Of the {} rows after the first {}, the adaptive threshold covered {}, and one fixed on the first {}.",
               assessment.rows - stream.first_rows, stream.first_rows, percent_text(stream.coverage),
               percent_text(stream.fixed_coverage)),
           fmt::format("The threshold for the next row is {}.", figure_text(stream.next_threshold))},
      .charts = {{.title = "Coverage along the stream",
                  .x = {.label = "Row", .ticks = chart::Axis::Ticks::kWhole},
                  .y = {"Covered", 0, 1.03, chart::Axis::Ticks::kPercent},
                  .layers = {chart::Guide{"Promised", 1 - assessment.alpha},
                             chart::Line{"Fixed", rows, stream.course.fixed_coverage, chart::nth_ink(1)},
                             chart::Line{"Adaptive", rows, stream.course.coverage, chart::nth_ink(0)}}}}};
}

}  // namespace

std::vector<Finding> findings_of(const Assessment& assessment) {
  std::vector<Finding> findings;
  if (const auto& figures = assessment.classifier) {
    findings = {scores_finding(*figures, assessment.rows), classes_finding(*figures), reliability_finding(*figures)};
  } else {
    findings = {
        {"Errors",
         {fmt::format("Over {} rows, the RMSE is {}. On average, the prediction less the truth is {}.", assessment.rows,
                      figure_text(assessment.regression->rmse), figure_text(assessment.regression->bias))}}};
  }
  findings.push_back(coverage_finding(assessment));
  if (assessment.adaptive) findings.push_back(stream_finding(*assessment.adaptive, assessment));
  return findings;
}

std::string assessment_report(const Assessment& assessment, std::string_view source) {
  report::Page page(fmt::format("Assessment of {}", source), fmt::format("{} predictions", assessment.rows));
  if (const auto& figures = assessment.classifier) {
    page.figures({{fmt::format("Accuracy on {} rows", assessment.rows), percent_text(figures->scores.accuracy)},
                  {"Commonest class", percent_text(figures->base_rate.baseline_accuracy)},
                  {"ECE", number_text(figures->scores.ece, 3)},
                  {"Temperature", number_text(figures->temperature, 2)}});
  } else {
    page.figures({{fmt::format("RMSE on {} rows", assessment.rows), figure_text(assessment.regression->rmse)},
                  {"Threshold", figure_text(assessment.threshold)},
                  {"Mean width", figure_text(assessment.regression->mean_width)}});
  }
  for (const Finding& finding : findings_of(assessment)) {
    page.heading(finding.heading);
    page.paragraph(fmt::format("{}", fmt::join(finding.sentences, " ")));
    if (finding.charts.size() == 1) page.chart(finding.charts[0], 260);
    if (finding.charts.size() > 1) page.charts(finding.charts);
    if (!finding.grid.rows.empty()) page.grid(finding.grid);
  }
  return page.html();
}

}  // namespace leadline
