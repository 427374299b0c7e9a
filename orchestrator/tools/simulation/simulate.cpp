#include "orchestrator/tools/simulation/simulate.hpp"

#include <algorithm>
#include <charconv>
#include <mutex>
#include <stdexcept>

#include <fmt/core.h>

#include "orchestrator/tools/simulation/run.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "orchestrator/formats/table/spelling.hpp"
#include "planner/numeric/parallel.hpp"

namespace leadline::simulation {
namespace {

constexpr std::uint64_t kMaxSeeds = 100'000;

std::optional<std::uint32_t> parse_seed(std::string_view text) {
  std::uint32_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(seed) : std::nullopt;
}

std::vector<std::string> asked_or_own(const std::vector<std::string>& asked, const Plan& plan, const char* key) {
  const Json& own = summary::part(summary::part(plan.study, "planner"), key);
  if (asked.empty()) return {own.is_string() ? own.get<std::string>() : "auto"};
  std::vector<std::string> distinct;
  for (const std::string& name : asked) {
    if (std::ranges::count(distinct, name) == 0) distinct.push_back(name);
  }
  return distinct;
}

std::vector<Arm> make_arms(const Plan& plan, const Sweep& sweep) {
  const std::vector<std::string> models = asked_or_own(sweep.models, plan, "model");
  std::vector<std::string> rules = asked_or_own(sweep.rules, plan, "rule");
  const std::size_t asked = rules.size();
  if (std::ranges::count(rules, "random") == 0) rules.emplace_back("random");
  if (plan.is_calibration && std::ranges::count(rules, "sweep") == 0) rules.emplace_back("sweep");

  std::vector<Arm> arms;
  for (const std::string& model : models) {
    for (std::size_t index = 0; index < rules.size(); ++index) {
      const std::string& rule = rules[index];
      arms.push_back({models.size() > 1 ? fmt::format("{}/{}", model, rule) : rule, model, rule, index >= asked,
                      std::vector<Run>(sweep.seeds.count)});
    }
  }
  return arms;
}

/// Leaves out paths, which differ between the machines of one sweep, and what cannot change a run.
std::string settings_digest(Json study) {
  for (const auto& [table, key] :
       {std::pair{"pool", "file"}, {"camera", "path"}, {"simulation", "table"}, {"simulation", "target"}}) {
    if (study[table].is_object()) study[table].erase(key);
    if (study[table].empty()) study.erase(table);
  }
  study["robot"] = study.contains("robot");
  return digest(study.dump()).substr(0, 16);
}

std::filesystem::path kept_lab_file(const std::filesystem::path& folder, const Arm& arm, std::uint64_t seed) {
  if (folder.empty()) return {};
  std::filesystem::path file = folder / fmt::format("{}-{}-{}.db", column_key(arm.model), column_key(arm.rule), seed);
  if (std::filesystem::exists(file))
    throw std::invalid_argument(file.string() + " exists; give --keep an empty folder.");
  return file;
}

}  // namespace

Seeds parse_seeds(const std::string& text) {
  const std::size_t dash = text.find('-');
  const std::optional<std::uint32_t> first = dash == std::string::npos ? 1 : parse_seed(text.substr(0, dash));
  const std::optional<std::uint32_t> last = parse_seed(dash == std::string::npos ? text : text.substr(dash + 1));
  if (!first || !last || *last < *first || *last - *first >= kMaxSeeds) {
    throw std::invalid_argument(
        fmt::format("--seeds must be a count such as 100 or a range such as 101-200, of 1 to {} seeds, not {}.",
                    kMaxSeeds, quote_cell(text)));
  }
  return {*first, *last - *first + 1};
}

Results simulate(const Json& study, const Sweep& sweep) {
  const Plan plan(study);
  const World world = plan.is_calibration ? camera_world(plan) : labeling_world(plan);
  const std::string faults = describe(plan.faults);
  Results results{.study = plan.study["name"],
                  .metric = world.metric,
                  .conditions = fmt::format("{}, {} samples{}{}", world.description, plan.samples,
                                            faults.empty() ? "" : ", ", faults),
                  .settings = settings_digest(study),
                  .target = plan.target,
                  .checkpoints = plan.checkpoints,
                  .arms = make_arms(plan, sweep)};
  if (!sweep.keep.empty()) std::filesystem::create_directories(sweep.keep);

  // Arms take turns, so that a rule that the lab refuses is met at once.
  const std::size_t total = results.arms.size() * sweep.seeds.count;
  std::mutex progress_mutex;
  planner::parallel_for(total, [&](std::size_t task) {
    Arm& arm = results.arms[task % results.arms.size()];
    const std::size_t index = task / results.arms.size();
    const std::uint64_t seed = sweep.seeds.first + index;
    arm.runs[index] = run_study(plan, world, arm, seed, kept_lab_file(sweep.keep, arm, seed));
    const std::lock_guard lock(progress_mutex);
    if (sweep.on_run_done) sweep.on_run_done(total);
  });
  return results;
}

}  // namespace leadline::simulation
