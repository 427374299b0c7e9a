#include "orchestrator/tools/simulation/plan.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline::simulation {
namespace {

constexpr std::int64_t kMaxSimulatedSamples = 100'000;

constexpr std::array<std::pair<std::string_view, double Faults::*>, 5> kFaultNames{
    {{"mistyped", &Faults::mistyped},
     {"wrong_labels", &Faults::wrong_labels},
     {"dropouts", &Faults::dropouts},
     {"late", &Faults::late},
     {"repeated", &Faults::repeated}}};

Faults parse_faults(const Fields& simulation, bool is_calibration) {
  const Fields table =
      simulation.table("faults", {is_calibration ? "mistyped" : "wrong_labels", "dropouts", "late", "repeated"});
  Faults faults;
  for (const auto& [name, chance] : kFaultNames)
    faults.*chance = table.number(name, 0, chance == &Faults::dropouts ? 0.9 : 1, 0);
  return faults;
}

std::vector<std::int64_t> even_checkpoints(std::int64_t samples, std::int64_t count) {
  count = std::min(count, samples);
  std::vector<std::int64_t> checkpoints;
  for (std::int64_t index = 1; index <= count; ++index) checkpoints.push_back(samples * index / count);
  return checkpoints;
}

/// The value of a key that the lab will check itself.
template <class T>
T study_value(const Json& study, const char* table, const char* key, const T& fallback) {
  const Json& value = summary::part(summary::part(study, table), key);
  return (std::is_arithmetic_v<T> ? value.is_number() : value.is_string()) ? value.get<T>() : fallback;
}

}  // namespace

Plan::Plan(Json spec) : study(std::move(spec)) {
  const Fields top(study, "", {"name", "kind", "planner", "stop", "cost", "simulation"},
                   {"range", "camera", "reference", "labels", "pool", "requests", "robot", "schedule"});
  is_calibration = top.choice("kind", {"calibration", "labeling"}) == "calibration";
  study["name"] = top.name("name");
  const Fields simulation = top.table(
      "simulation", {"table", "samples", "batch", "checkpoints", "seconds_per_sample", "render", "faults", "target"});

  has_tolerance =
      study_value(study, "stop", "tolerance_mm", 0.0) + study_value(study, "stop", "tolerance_percent", 0.0) > 0;

  const bool replays_table = study_value<std::string>(study, "camera", "source", "") == "table";
  table = simulation.text(
      "table", study_value<std::string>(study, replays_table ? "camera" : "pool", replays_table ? "path" : "file", ""));

  const double budget = study_value<double>(study, "stop", "max_samples", is_calibration ? 24 : 300);
  samples = simulation.whole("samples", 1, kMaxSimulatedSamples,
                             static_cast<std::int64_t>(std::clamp<double>(budget, 1, kMaxSimulatedSamples)));
  batch = simulation.whole("batch", 1, is_calibration ? 1 : 1000, is_calibration ? 1 : 5);
  checkpoints = even_checkpoints(samples, simulation.whole("checkpoints", 1, 1000, is_calibration ? 6 : 12));
  seconds_per_sample =
      simulation.number("seconds_per_sample", 0.001, 86'400, study_value<double>(study, "cost", "per_placement_s", 60));
  render = simulation.flag("render");
  if (render && (!is_calibration || !table.empty())) simulation.reject("render", "is only for a simulated camera");
  faults = parse_faults(simulation, is_calibration);
  target = simulation.optional_number("target", 0, is_calibration ? 1e6 : 1);
}

std::string describe(const Faults& faults) {
  std::string text;
  for (const auto& [name, chance] : kFaultNames) {
    if (faults.*chance > 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, faults.*chance);
  }
  return text;
}

}  // namespace leadline::simulation
