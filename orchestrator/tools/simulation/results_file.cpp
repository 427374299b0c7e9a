#include "orchestrator/tools/simulation/results_file.hpp"

#include "orchestrator/formats/stored_format.hpp"

namespace leadline::simulation {
namespace {

constexpr StoredFormat kResultsFormat{"leadline-simulation", 1, "write one with `leadline simulate --output`"};

/// Only `results` is read back, since the rest follows from it.
struct StoredFindings {
  Results results;
  std::size_t seeds = 0;
  std::map<std::string, std::map<std::string, std::variant<double, std::string, MeanCurve>>> rules;
  bool passed = false;
  std::vector<GateResult> gates;
};

}  // namespace

api::Document findings_document(const Findings& findings) {
  const std::vector<Arm>& arms = findings.results.arms;
  StoredFindings stored{findings.results, arms.front().runs.size(), {}, findings.passed(), findings.gates};
  for (std::size_t index = 0; index < arms.size(); ++index) {
    auto& rule = stored.rules[arms[index].name];
    rule = {{"model", arms[index].model}, {"rule", arms[index].rule}, {"curve", findings.summaries[index].curve}};
    for (const auto& figure : findings.summaries[index].figures()) rule.insert(figure);
  }
  return kResultsFormat.write(stored);
}

Results parse_results(const api::Document& document, const std::string& source) {
  return kResultsFormat.read<Results>(document, source, [](Results results) {
    if (!is_whole(results)) throw std::invalid_argument("some runs are missing or cut short");
    return results;
  });
}

}  // namespace leadline::simulation
