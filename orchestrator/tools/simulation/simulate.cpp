#include "orchestrator/tools/simulation/simulate.hpp"

#include <algorithm>
#include <charconv>
#include <mutex>
#include <stdexcept>

#include <fmt/core.h>

#include "orchestrator/formats/table/spelling.hpp"
#include "orchestrator/tools/simulation/run.hpp"
#include "planner/numeric/parallel.hpp"

namespace leadline::simulation {
namespace {

constexpr std::uint64_t kMaxSeeds = 100'000;

std::optional<std::uint32_t> parse_seed(std::string_view text) {
  std::uint32_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(seed) : std::nullopt;
}

/// Those of `first`, then those of `more`, each once.
std::vector<std::string> distinct(const std::vector<std::string>& first, const std::vector<std::string>& more = {}) {
  std::vector<std::string> names;
  for (const auto* list : {&first, &more}) {
    std::ranges::copy_if(*list, std::back_inserter(names),
                         [&](const auto& name) { return std::ranges::count(names, name) == 0; });
  }
  return names;
}

std::vector<Arm> make_arms(const Plan& plan, const Sweep& sweep) {
  const std::vector<std::string> models = sweep.models.empty() ? std::vector{plan.model} : distinct(sweep.models);
  const std::vector<std::string> asked = sweep.rules.empty() ? std::vector{plan.rule} : distinct(sweep.rules);
  const std::vector<std::string> rules = distinct(asked, plan.reference_rules);
  std::vector<Arm> arms;
  for (const std::string& model : models) {
    for (std::size_t index = 0; index < rules.size(); ++index) {
      const std::string& rule = rules[index];
      arms.push_back({models.size() > 1 ? fmt::format("{}/{}", model, rule) : rule, model, rule, index >= asked.size(),
                      std::vector<Run>(sweep.seeds.count)});
    }
  }
  return arms;
}

/// Leaves out paths, which differ between the machines of one sweep, and what cannot change a run.
std::string settings_digest(const Plan& plan) {
  api::StudySpec study = plan.study;
  if (auto* calibration = std::get_if<api::CalibrationSpec>(&study)) calibration->camera.path.clear();
  if (auto* labeling = std::get_if<api::LabelingSpec>(&study)) labeling->pool.file = labeling->pool.matcher = "";
  return digest(fmt::format("{} {} {}", api::to_document(study).json, plan.batch, plan.seconds_per_sample))
      .substr(0, 16);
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

Results simulate(const api::StudySpec& study, const Sweep& sweep) {
  const Plan plan(study);
  const World world = std::visit([&](const auto& of_kind) { return make_world(plan, of_kind); }, plan.study);
  const std::string effort = fmt::format(", {} samples{}", plan.samples, describe(plan.faults));
  Results results{.study = plan.name,
                  .metric = world.metric,
                  .conditions = world.description + effort,
                  .task = world.labels.empty() ? "" : world.labels + effort,
                  .settings = settings_digest(plan),
                  .target = plan.target,
                  .checkpoints = plan.checkpoints,
                  .arms = make_arms(plan, sweep)};
  for (const Arm& arm : results.arms) {
    if (arm.model == plan.model && arm.rule == plan.rule) results.own_arm = arm.name;
  }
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
