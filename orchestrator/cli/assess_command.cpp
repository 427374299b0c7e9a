// Whether a model's confidence can be trusted.
#include <fmt/core.h>

#include "orchestrator/tools/assessment/assessment.hpp"
#include "orchestrator/tools/assessment/findings.hpp"
#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/api/files.hpp"
#include "orchestrator/service/lab_access.hpp"
#include "orchestrator/formats/table/spelling.hpp"

namespace leadline::cli {
namespace {

constexpr std::int64_t kLongestWindow = 100'000;

/// A table's bytes, or a study's predictions of its uniformly drawn samples as a table.
std::string predictions_named(const Invocation& invocation) {
  const std::filesystem::path name = invocation.arguments["name"].get<std::string>();
  const bool is_table = name.has_parent_path() || std::filesystem::is_regular_file(name) ||
                        is_one_of(ending_of(name), {".csv", ".tsv", ".txt", ".json", ".jsonl"});
  if (is_table) return read_file(name, kMaxTableBytes);
  return LabAccess({invocation.lab_file})
      .call({"GET", study_path(invocation, "export"), {{"format", "predictions"}}})
      .file;
}

AssessOptions assess_options(const Json& arguments) {
  AssessOptions options{.reading = {.positive = arguments.value("positive", "")}, .by = arguments.value("by", "")};
  options.alpha = arguments.value("alpha", options.alpha);
  if (arguments.contains("score")) options.reading.score = score_kind(arguments["score"].get<std::string>());
  if (arguments.contains("adaptive") || arguments.contains("gamma") || arguments.contains("window")) {
    AdaptiveOptions& adaptive = options.adaptive.emplace();
    const auto window = arguments.value("window", static_cast<std::int64_t>(adaptive.window));
    if (window < 1 || window > kLongestWindow) {
      throw std::invalid_argument(fmt::format("--window must be from 1 to {} rows.", kLongestWindow));
    }
    adaptive = {arguments.value("gamma", adaptive.gamma), static_cast<std::size_t>(window)};
  }
  return options;
}

std::string assessment_text(const Json& figures, const std::string& source) {
  std::string text = fmt::format("{}: {} predictions\n", source, figures["rows"].dump());
  for (const Finding& finding : findings_of(figures)) {
    text += "\n" + finding.heading + "\n";
    for (const std::string& sentence : finding.sentences) text += sentence + "\n";
    if (!finding.table.rows.empty()) text += table_text(finding.table);
  }
  return text;
}

ExitStatus apply_saved_fit(const Invocation& invocation, const Table& table) {
  const Json& arguments = invocation.arguments;
  for (const auto& [key, value] : arguments.items()) {
    if (is_one_of(key, {"name", "apply", "output"})) continue;
    throw std::invalid_argument(fmt::format("--{} cannot go with --apply, which uses the fit as it was saved.", key));
  }
  const AppliedFit applied(load_fit(arguments["apply"].get<std::string>()), table);
  if (!arguments.contains("output")) {
    invocation.print(invocation.json ? applied.json() : Json(), invocation.json ? "" : applied.csv());
    return kDone;
  }
  const std::string output = output_file(invocation, "output", ".csv");
  write_file(output, applied.csv());
  Json reply = applied.summary();
  reply["output"] = output;
  std::string text = fmt::format("Wrote {} rows to {}.", reply["rows"].dump(), output);
  if (reply.contains("coverage"))
    text += fmt::format(" The truth was covered in {:.1f}% of them.", 100 * reply["coverage"].get<double>());
  invocation.print(reply, text);
  return kDone;
}

ExitStatus assess(const Invocation& invocation) {
  const Json& arguments = invocation.arguments;
  const std::string source = arguments["name"];
  const std::string bytes = predictions_named(invocation);
  const Table table(bytes, source);
  if (arguments.contains("apply")) return apply_saved_fit(invocation, table);

  const std::string report = output_file(invocation, "output", ".html");
  const std::string saved = output_file(invocation, "save", ".json");
  const Assessment assessment = assess_table(table, assess_options(arguments));
  std::string text = assessment_text(assessment.figures, source);
  if (!report.empty())
    write_file(report, assessment_report(assessment.figures, std::filesystem::path(source).filename().string()));
  if (!saved.empty()) write_file(saved, fit_json(assessment.fit));
  for (const std::string& written : {report, saved}) text += written.empty() ? "" : fmt::format("\nWrote {}.", written);
  invocation.print(assessment.figures, text);
  return kDone;
}

}  // namespace

std::vector<Command> assess_commands() {
  return {{.name = "assess",
           .summary = "Check any model's confidence, and fit a temperature and conformal intervals or sets",
           .options = {{"NAME", Value::kText, "A table of predictions, or a study", true},
                       {"--alpha", Value::kNumber, "The share of truths that may be missed (default: 0.1)"},
                       {"--score", Value::kText,
                        "absolute, normalised or quantile (default: the fullest the columns allow)"},
                       {"--by", Value::kText, "The column by which to show coverage"},
                       {"--positive", Value::kText, "The label that a lone probability column is about (default: 1)"},
                       {"--adaptive", Value::kFlag, "Follow drift down the rows, which are in order of time"},
                       {"--gamma", Value::kNumber, "How fast --adaptive follows (default: 0.01)"},
                       {"--window", Value::kWhole, "How many rows --adaptive remembers (default: 500)"},
                       {"--save", Value::kPath, "Write the temperature and threshold (.json)"},
                       {"--apply", Value::kPath, "Apply a saved fit to the table's predictions"},
                       {"--output", Value::kPath, "Write a report (.html) or, with --apply, the results (.csv)"}},
           .run = assess,
           .example = "leadline assess predictions.csv --save fit.json --output report.html"}};
}

}  // namespace leadline::cli
