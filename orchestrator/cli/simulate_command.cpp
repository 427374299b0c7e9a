// `leadline simulate`: whole runs with no person, and the gates on them.
#include <fmt/core.h>

#include "orchestrator/api/files.hpp"
#include "orchestrator/cli/command.hpp"
#include "orchestrator/formats/study_file.hpp"
#include "orchestrator/tools/simulation/plan.hpp"
#include "orchestrator/tools/simulation/results_file.hpp"
#include "orchestrator/tools/simulation/simulate.hpp"
#include "planner/numeric/parallel.hpp"

namespace leadline::cli {
namespace {

constexpr std::size_t kMaxResultsBytes = std::size_t{512} << 20;

simulation::Results read_results(const Path& path) {
  return simulation::parse_results({read_file(path, kMaxResultsBytes)}, path);
}

/// The options that set up runs, and so have no place beside --merge.
struct SweepOptions {
  Path study;
  std::string seeds;
  std::vector<std::string> rules;
  std::vector<std::string> models;
  Path table;
  std::optional<std::int64_t> samples;
  std::vector<std::string> faults;
  bool render = false;
  Path keep;
  std::optional<std::int64_t> threads;

  bool operator==(const SweepOptions&) const = default;

  simulation::Results simulate(std::optional<double> target) const {
    if (study.empty()) throw std::invalid_argument("Name a study's TOML file, or results to --merge.");
    api::StudySpec spec = parse_study_file(study, read_study_file(study));
    api::SimulationSpec& settings = *std::visit([](auto& of_kind) { return &of_kind.simulation; }, spec);
    if (!table.empty()) settings.table = table;
    if (samples) settings.samples = samples;
    if (target) settings.target = target;
    settings.render |= render;
    for (const std::string& fault : faults) simulation::inject(settings.faults, fault);
    planner::limit_threads(within("--threads", threads, 1, 1024).value_or(0));

    std::optional<Progress> progress;
    const simulation::Sweep sweep{
        rules, models, seeds.empty() ? simulation::Seeds() : simulation::parse_seeds(seeds), keep,
        [&](std::size_t total) { (progress ? *progress : progress.emplace("Simulating", total)).advance(); }};
    try {
      return simulation::simulate(spec, sweep);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(locate_in_study_file(study, error.what()));
    }
  }
};

Lines findings_text(const simulation::Findings& findings) {
  Lines text = Lines{fmt::format("{}: {}.", findings.results.study, findings.subtitle()), ""} +
               grid_text(findings.comparison()) + Lines{"", findings.legend(), ""} + grid_text(findings.metrics()) +
               Lines(findings.gates.empty() ? 0 : 1);
  for (const simulation::GateResult& gate : findings.gates) {
    text.push_back(
        fmt::format("{} {}: {} ({})", gate.passed ? "passed" : "FAILED", gate.rule, gate.gate, gate.message));
  }
  return text;
}

struct SimulateCommand {
  SweepOptions sweep;
  std::vector<Path> merge;
  std::optional<double> target;
  std::vector<std::string> gate_texts;
  std::optional<double> margin;
  Path baseline, output, junit, report;

  Command describe() {
    return {"simulate",
            "Run a study many times with no person, compare rules and models, and apply gates",
            {{"STUDY", sweep.study, "The study's TOML file"},
             {"--seeds", sweep.seeds,
              fmt::format("A count, or a range such as 101-200 (default: {})", simulation::Seeds().count)},
             {"--rule", sweep.rules, "Rules to compare (default: the study's), always beside random"},
             {"--model", sweep.models, "Models to compare (default: the study's)"},
             {"--table", sweep.table, "Your own measurements or labelled items, as the world"},
             {"--samples", sweep.samples, "The budget of each run (default: the study's, else 24 or 300)"},
             {"--target", target, "The RMSE in mm, or accuracy, whose cost to report"},
             {"--inject", sweep.faults, "FAULT=CHANCE: mistyped, wrong_labels, dropouts, late or repeated"},
             {"--render", sweep.render, "Measure the board in rendered frames"},
             {"--gate", gate_texts, "Exit with 1 unless a figure is in bounds, as in 'rmse_mm<2.5'"},
             {"--baseline", baseline, "Exit with 1 if worse than this earlier --output"},
             {"--margin", margin, "The loss that --baseline allows, in mm of RMSE or in accuracy (default: 0)"},
             {"--output", output, "Write the results as JSON"},
             {"--junit", junit, "Write the gates as JUnit XML"},
             {"--report", report, "Write an HTML report with learning curves"},
             {"--merge", merge, "Join the --output of other ranges of seeds, in place of a STUDY"},
             {"--keep", sweep.keep, "Keep each run's lab file in this folder"},
             {"--threads", sweep.threads, "Default: one for each core"}},
            "leadline simulate examples/textbook-camera.toml --seeds 1000 --rule epistemic,random,total",
            false};
  }

  ExitStatus run(const Invocation& invocation) const {
    const std::vector<simulation::Gate> gates(gate_texts.begin(), gate_texts.end());
    const std::vector<Path> inputs{sweep.study, sweep.table, baseline};
    check_output("--output", output, ".json", inputs);
    check_output("--junit", junit, ".xml", inputs);
    check_output("--report", report, ".html", inputs);
    if (within("--margin", margin, 0, 1e6) && baseline.empty())
      throw std::invalid_argument("--margin needs --baseline.");
    const auto saved = baseline.empty() ? std::nullopt : std::optional(read_results(baseline));

    simulation::Findings findings(merge.empty() ? sweep.simulate(target) : merged());
    const auto save = [&] {
      if (!output.empty()) write_file(output, findings_document(findings).json + "\n");
    };
    try {
      if (saved) findings.gates = simulation::check_baseline(findings.results, *saved, baseline, margin.value_or(0));
      for (const simulation::Gate& gate : gates)
        std::ranges::move(gate.check(findings.results), std::back_inserter(findings.gates));
    } catch (const std::invalid_argument&) {
      save();  // The runs may have taken hours, and --merge can judge them again.
      throw;
    }
    save();
    if (!junit.empty()) write_file(junit, findings.junit());
    if (!report.empty()) write_file(report, findings.html());
    show(invocation.json ? Lines{findings_document(findings).json} : findings_text(findings));
    return findings.passed() ? kDone : kNotMet;
  }

  simulation::Results merged() const {
    if (sweep != SweepOptions())
      throw std::invalid_argument("--merge runs nothing; leave out the study, and the options that set up its runs.");
    simulation::Results results = read_results(merge.front());
    for (const Path& more : std::span(merge).subspan(1)) simulation::merge(results, read_results(more), more);
    if (target) results.target = within("--target", target, 0, 1e6);
    return results;
  }
};

}  // namespace

std::vector<Command> simulation_commands() { return commands_of<SimulateCommand>(); }

}  // namespace leadline::cli
