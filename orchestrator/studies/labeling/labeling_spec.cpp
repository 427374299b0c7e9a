#include "orchestrator/studies/labeling/labeling_spec.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/studies/labeling/quality_gate.hpp"

namespace leadline {
namespace {

constexpr std::int64_t kMaxLabels = 1'000'000'000;
constexpr std::size_t kMaxParameters = 256;
constexpr double kWeekS = 7 * 86'400;

std::vector<std::string> parse_classes(const Fields& labels) {
  std::vector<std::string> classes = labels.names("classes");
  if (classes.size() < 2 || classes.size() > planner::kMaxClasses) {
    labels.reject("classes",
                  fmt::format("must name 2 to {} classes, as in [\"fail\", \"success\"]", planner::kMaxClasses));
  }
  for (int index = 0; index < std::ssize(classes); ++index) {
    if (classes[index].empty()) labels.reject("classes", "cannot hold an empty name");
    if (match_class({classes.begin(), classes.begin() + index + 1}, classes[index]) != index ||
        std::count(classes.begin(), classes.end(), classes[index]) > 1) {
      labels.reject("classes", fmt::format("names \"{}\" twice", classes[index]));
    }
  }
  return classes;
}

std::vector<ParameterRange> parse_ranges(const Fields& pool) {
  if (!pool.has("ranges")) return {};
  if (pool.has("file")) pool.reject("ranges", "cannot go with `pool.file`");
  const Json& table = pool.required("ranges");
  if (!table.is_object() || table.empty() || table.size() > kMaxParameters) {
    pool.reject("ranges", fmt::format("must give 1 to {} parameters, as in {{ x = [-1, 1] }}", kMaxParameters));
  }
  std::vector<ParameterRange> ranges;
  for (const auto& [name, ends] : table.items()) {
    if (!ends.is_array() || ends.size() != 2 || !(-1e30 < ends[0] && ends[0] < ends[1] && ends[1] < 1e30) ||
        !ends[0].is_number() || !ends[1].is_number()) {
      pool.reject("ranges." + name, "must be [low, high], with low under high");
    }
    ranges.push_back({name, ends[0], ends[1]});
  }
  return ranges;
}

RobotSpec parse_robot(const Fields& top) {
  const Fields table =
      top.table("robot", {"name", "command", "folder", "time_limit_s", "grace_s", "max_faults", "notify"});
  RobotSpec robot;
  robot.name = table.name("name", robot.name);
  robot.command.arguments = table.names("command");
  robot.command.folder = table.text("folder", "");
  robot.command.time_limit_s = table.number("time_limit_s", 0.01, kWeekS, robot.command.time_limit_s);
  robot.command.grace_s = table.number("grace_s", 0, 600, robot.command.grace_s);
  robot.notify = table.names("notify");
  robot.max_faults = table.whole("max_faults", 1, kMaxLabels, robot.max_faults);
  return robot;
}

}  // namespace

LabelingSpec parse_labeling_spec(const Json& study) {
  const Fields top(
      study, "",
      {"name", "kind", "labels", "pool", "planner", "requests", "cost", "stop", "robot", "schedule", "simulation"});
  LabelingSpec spec;

  const Fields pool = top.table("pool", {"file", "columns", "ranges", "matcher", "min_quality", "stored_matcher"});
  const Fields columns = pool.table("columns", {"id", "label", "image", "object", "features"});
  spec.columns = {columns.name("id", ""),    columns.name("label", ""),
                  columns.name("image", ""), columns.name("object", ""),
                  columns.names("features"), parse_classes(top.table("labels", {"classes"}))};
  spec.pool_file = pool.text("file", "");
  spec.ranges = parse_ranges(pool);
  spec.quality_gate = parse_quality_gate(pool);

  const Fields planner = top.table("planner", {"model", "rule", "seed"});
  spec.planner.model = planner.text("model", spec.planner.model);
  spec.planner.rule = planner.text("rule", spec.planner.rule);
  spec.planner.seed = planner.whole("seed", 0, INT64_MAX, spec.planner.seed);
  spec.planner.classes = spec.classes().size();
  planner::check_labeling_options(spec.planner);

  const Fields requests = top.table("requests", {"lease_s", "overlap", "overlap_share", "audit_share"});
  spec.lease_s = requests.number("lease_s", 0.01, 52 * kWeekS, spec.lease_s);
  spec.overlap = requests.whole("overlap", 1, 100, spec.overlap);
  spec.overlap_share = requests.number("overlap_share", 0, 1, spec.overlap_share);
  spec.audit_share = requests.number("audit_share", 0, 1, spec.audit_share);
  spec.object_change_cost = top.table("cost", {"object_change"}).number("object_change", 0, 1e6, 0);

  const Fields stop = top.table("stop", {"max_samples", "accuracy", "plateau"});
  if (stop.has("max_samples")) spec.max_samples = stop.whole("max_samples", 1, kMaxLabels);
  if (stop.has("plateau")) spec.plateau = stop.whole("plateau", 10, kMaxLabels);
  spec.target_accuracy = stop.optional_number("accuracy", 0, 1);

  spec.robot = parse_robot(top);
  if (top.has("schedule")) spec.schedule.emplace(top.required("schedule"));
  return spec;
}

}  // namespace leadline
