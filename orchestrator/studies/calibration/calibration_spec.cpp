#include "orchestrator/studies/calibration/calibration_spec.hpp"

#include <nlohmann/json.hpp>

namespace leadline {
namespace {

constexpr std::int64_t kMaxPlacements = 100'000'000;

planner::BumpsOptions parse_bumps(const Fields& planner) {
  const Fields table =
      planner.table("bumps", {"count", "width_mm", "bump_sd_mm", "constant_sd_mm", "noise_mm", "noise_growth_mm"});
  planner::BumpsOptions bumps;
  bumps.count = table.whole("count", 0, kMaxPlacements, bumps.count);
  bumps.width_mm = table.optional_number("width_mm", 0, kMaxDistanceMm);
  bumps.bump_sd_mm = table.number("bump_sd_mm", 0, kMaxDistanceMm, bumps.bump_sd_mm);
  bumps.constant_sd_mm = table.number("constant_sd_mm", 0, kMaxDistanceMm, bumps.constant_sd_mm);
  bumps.noise_mm = table.number("noise_mm", 0, kMaxDistanceMm, bumps.noise_mm);
  bumps.noise_growth_mm = table.number("noise_growth_mm", 0, kMaxDistanceMm, bumps.noise_growth_mm);
  return bumps;
}

std::vector<planner::DistanceSpan> parse_unreachable(const Fields& range) {
  std::vector<planner::DistanceSpan> spans;
  if (!range.has("unreachable_mm")) return spans;
  for (const Json& span : range.required("unreachable_mm")) {
    if (!span.is_array() || span.size() != 2 || !span[0].is_number() || !span[1].is_number() || span[0] > span[1]) {
      range.reject("unreachable_mm", "must be a list of [from, to] pairs, such as [[1200, 1500]]");
    }
    spans.push_back({span[0], span[1]});
  }
  return spans;
}

}  // namespace

CalibrationSpec parse_calibration_spec(const Json& study) {
  const Fields top(study, "",
                   {"name", "kind", "range", "camera", "planner", "stop", "cost", "reference", "simulation"});
  planner::CalibrationOptions options;

  const Fields range = top.table("range", {"min_mm", "max_mm", "step_mm", "marks_mm", "unreachable_mm"});
  options.min_mm = range.number("min_mm", 0, kMaxDistanceMm);
  options.max_mm = range.number("max_mm", 0, kMaxDistanceMm);
  options.step_mm = range.optional_number("step_mm", 0, kMaxDistanceMm);
  options.marks_mm = range.numbers("marks_mm", 0, kMaxDistanceMm);

  const Fields planner = top.table("planner", {"model", "rule", "seed", "first_mm", "bumps", "loss", "loss"});
  options.model = planner.text("model", options.model);
  options.rule = planner.text("rule", options.rule);
  options.loss = planner.text("loss", options.loss);
  options.seed = planner.whole("seed", 0, INT64_MAX, options.seed);
  options.first_mm = planner.numbers("first_mm", 0, kMaxDistanceMm);
  options.bumps = parse_bumps(planner);
  options.loss = planner.text("loss", options.loss);

  options.reference_accuracy_mm = top.table("reference", {"accuracy_mm"}).number("accuracy_mm", 0, kMaxDistanceMm, 0);
  const Fields cost = top.table("cost", {"per_placement_s", "per_metre_s"});
  options.cost_per_placement_s = cost.number("per_placement_s", 0, 86'400, options.cost_per_placement_s);
  options.cost_per_metre_s = cost.number("per_metre_s", 0, 86'400, options.cost_per_metre_s);

  CameraSpec camera(top, options.seed);
  const Fields stop =
      top.table("stop", {"tolerance_mm", "tolerance_percent", "max_samples", "checks", "closing_repeat"});
  options.tolerance_mm = stop.optional_number("tolerance_mm", 0, kMaxDistanceMm);
  options.tolerance_percent = stop.optional_number("tolerance_percent", 0, 100);
  if (stop.has("max_samples")) options.max_samples = stop.whole("max_samples", 1, kMaxPlacements);
  options.checks = stop.whole("checks", 0, kMaxPlacements, options.checks);
  options.closing_repeat = stop.flag("closing_repeat", camera.warm_up_s > 0);

  options.validate();
  return {std::move(options), std::move(camera), parse_unreachable(range)};
}

}  // namespace leadline
