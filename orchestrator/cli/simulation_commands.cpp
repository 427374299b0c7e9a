// Whole runs with no person: simulated ones, and recorded ones derived again.
#include <optional>

#include <fmt/core.h>

#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/cli/terminal.hpp"
#include "orchestrator/api/checks.hpp"
#include "orchestrator/api/files.hpp"
#include "orchestrator/formats/study_file.hpp"
#include "orchestrator/service/lab_access.hpp"
#include "orchestrator/tools/simulation/comparison.hpp"
#include "orchestrator/tools/simulation/findings.hpp"
#include "orchestrator/tools/simulation/simulate.hpp"
#include "orchestrator/formats/table/numbers.hpp"
#include "planner/numeric/parallel.hpp"

namespace leadline::cli {
namespace {

constexpr std::size_t kMaxResultsBytes = std::size_t{512} << 20;

/// The options that set up runs, and so have no place beside --merge.
const Fields::Names kRunOptions = {"study",   "seeds",  "rule",   "model", "table",
                                   "samples", "inject", "render", "keep",  "threads"};

simulation::Results read_results(const std::string& path) {
  return simulation::parse_results(parse_json(read_file(path, kMaxResultsBytes), path), path);
}

simulation::Results merge_files(const Fields& arguments) {
  for (const std::string_view option : kRunOptions) {
    if (arguments.has(option)) {
      throw std::invalid_argument(
          fmt::format("--merge runs nothing; leave out {}{}.", option == "study" ? "the " : "--", option));
    }
  }
  const std::vector<std::string> paths = arguments.names("merge");
  simulation::Results results = read_results(paths.front());
  for (std::size_t at = 1; at < paths.size(); ++at) simulation::merge(results, read_results(paths[at]), paths[at]);
  if (arguments.has("target")) results.target = arguments.number("target", 0, 1e6);
  return results;
}

/// The options that stand for keys of the study's `simulation` table.
Json simulation_keys(const Fields& arguments) {
  Json keys = Json::object();
  for (const char* key : {"table", "samples", "target", "render"}) {
    if (arguments.has(key)) keys[key] = arguments.required(key);
  }
  for (const std::string& fault : arguments.names("inject")) {
    const std::size_t equals = fault.find('=');
    const std::optional<double> chance =
        equals == std::string::npos ? std::nullopt : plain_number(fault.substr(equals + 1));
    if (!chance) throw std::invalid_argument("--inject takes a fault and its chance, as in dropouts=0.05.");
    std::string name = fault.substr(0, equals);
    std::ranges::replace(name, '-', '_');
    keys["faults"][name] = *chance;
  }
  return keys;
}

simulation::Results run_sweep(const Fields& arguments) {
  if (!arguments.has("study")) throw std::invalid_argument("Name a study's TOML file, or results to --merge.");
  const std::string path = arguments.text("study");
  Json study = read_study_file(path);
  if (const Json keys = simulation_keys(arguments); !keys.empty()) study["simulation"].merge_patch(keys);
  planner::limit_threads(static_cast<unsigned>(arguments.whole("threads", 1, 1024, 0)));

  std::optional<Progress> progress;
  simulation::Sweep sweep{
      .rules = arguments.names("rule"), .models = arguments.names("model"), .keep = arguments.text("keep", "")};
  if (arguments.has("seeds")) sweep.seeds = simulation::parse_seeds(arguments.text("seeds"));
  sweep.on_run_done = [&](std::size_t total) {
    (progress ? *progress : progress.emplace("Simulating", total)).advance();
  };
  try {
    return simulation::simulate(study, sweep);
  } catch (const BadField& error) {
    throw std::invalid_argument(locate_in_study_file(path, error.what()));
  }
}

std::string findings_text(const simulation::Findings& findings) {
  std::string text = fmt::format("{}: {}.\n\n{}\n{}\n", findings.results.study, findings.subtitle(),
                                 table_text(findings.table()), findings.legend());
  for (const simulation::Check& check : findings.checks) {
    text += fmt::format("\n{} {}: {} ({})", check.passed ? "passed" : "FAILED", check.arm, check.gate, check.message);
  }
  return text;
}

ExitStatus simulate_study(const Invocation& invocation) {
  const Fields arguments(invocation.arguments, "", kRunOptions,
                         {"merge", "target", "gate", "baseline", "output", "junit", "report"});
  const std::vector<std::string> gate_texts = arguments.names("gate");
  const std::vector<simulation::Gate> gates(gate_texts.begin(), gate_texts.end());
  const std::string output = output_file(invocation, "output", ".json");
  const std::string junit = output_file(invocation, "junit", ".xml");
  const std::string report = output_file(invocation, "report", ".html");
  const std::string baseline_path = arguments.text("baseline", "");
  const auto baseline = baseline_path.empty() ? std::nullopt : std::optional(read_results(baseline_path));

  simulation::Findings findings{arguments.has("merge") ? merge_files(arguments) : run_sweep(arguments)};
  findings.rules = simulation::compare_arms(findings.results);
  const auto save = [&] {
    if (!output.empty()) write_file(output, findings.json().dump() + "\n");
  };
  try {
    if (baseline) findings.checks = simulation::check_baseline(findings.results, *baseline, baseline_path);
    for (const simulation::Gate& gate : gates) {
      std::ranges::move(gate.check(findings.results, findings.rules), std::back_inserter(findings.checks));
    }
  } catch (const std::invalid_argument&) {
    save();  // The runs may have taken hours, and --merge can judge them again.
    throw;
  }
  save();
  if (!junit.empty()) write_file(junit, findings.junit());
  if (!report.empty()) write_file(report, findings.html());
  invocation.print(invocation.json ? findings.json() : Json(), findings_text(findings));
  return findings.passed() ? kDone : kNotMet;
}

std::string replayed_pick_text(const Json& pick) {
  if (pick.is_null()) return "nothing";
  const std::string what =
      pick.contains("item") ? "item " + pick["item"].dump() : fmt::format("{} mm", pick["distance_mm"].get<double>());
  return fmt::format("{} ({})", what, pick["purpose"].get<std::string>());
}

ExitStatus replay_study(const Invocation& invocation) {
  Json reply;
  {
    const Progress progress("Replaying");
    reply = LabAccess({invocation.lab_file}).get(study_path(invocation, "replay"));
  }
  if (!reply.contains("difference")) {
    invocation.print(reply, fmt::format("All {} picks are the same.", reply["picks"].dump()));
    return kDone;
  }
  const Json& first = reply["difference"];
  invocation.print(
      reply, fmt::format("Request {}, made after {} samples, is the first to differ: it was {}, and would now be {}.",
                         first["request"].dump(), first["samples_seen"].dump(), replayed_pick_text(first["recorded"]),
                         replayed_pick_text(first.value("derived", Json()))));
  return kNotMet;
}

}  // namespace

std::vector<Command> simulation_commands() {
  return {{.name = "simulate",
           .summary = "Run a study many times with no person, compare rules and models, and apply gates",
           .options = {{"STUDY", Value::kPath, "The study's TOML file"},
                       {"--seeds", Value::kText,
                        fmt::format("A count, or a range such as 101-200 (default: {})", simulation::Seeds().count)},
                       {"--rule", Value::kTexts, "Rules to compare (default: the study's), always beside random"},
                       {"--model", Value::kTexts, "Models to compare (default: the study's)"},
                       {"--table", Value::kPath, "Your own measurements or labelled items, as the world"},
                       {"--samples", Value::kWhole, "The budget of each run (default: the study's, else 24 or 300)"},
                       {"--target", Value::kNumber, "The RMSE in mm, or accuracy, whose cost to report"},
                       {"--inject", Value::kTexts, "FAULT=CHANCE: mistyped, wrong_labels, dropouts, late or repeated"},
                       {"--render", Value::kFlag, "Measure the board in rendered frames"},
                       {"--gate", Value::kTexts, "Exit with 1 unless a figure is in bounds, as in 'rmse_mm<2.5'"},
                       {"--baseline", Value::kPath, "Exit with 1 if worse than this earlier --output"},
                       {"--output", Value::kPath, "Write the results as JSON"},
                       {"--junit", Value::kPath, "Write the gates as JUnit XML"},
                       {"--report", Value::kPath, "Write an HTML report with learning curves"},
                       {"--merge", Value::kPaths, "Join the --output of other ranges of seeds, in place of a STUDY"},
                       {"--keep", Value::kPath, "Keep each run's lab file in this folder"},
                       {"--threads", Value::kWhole, "Default: one for each core"}},
           .run = simulate_study,
           .uses_lab = false,
           .example = "leadline simulate examples/textbook-camera.toml --seeds 1000 --rule epistemic,random,total"},
          {.name = "replay",
           .summary = "Derive a recorded study's picks again, and name the first that differs",
           .options = {kStudyName},
           .run = replay_study}};
}

}  // namespace leadline::cli
