// The calibration planner, as a library.
#include "tests/benchmarks/benchmark.hpp"
#include "tests/support/calibration_worlds.hpp"

namespace leadline::bench {
namespace {

test::Rig tof_rig(std::uint64_t seed = 1) { return {planner::simulated_curve("tof", 1), planner::Random(seed)}; }

/// Times picking and refitting, around this many placements.
void time_steps(Stopwatch& watch, const planner::CalibrationOptions& options, std::size_t placements, int steps = 15) {
  test::Rig rig = tof_rig();
  planner::Calibration study(options);
  study.add(rig.sweep(placements - steps / 2));
  watch.time(steps, [&] { rig.run(study, study.placements().size() + 1); });
}

const Row kStep("library/calibration-step/24", [](Stopwatch& watch) { time_steps(watch, {}, 24); });
const Row kLongStep("library/calibration-step/56", [](Stopwatch& watch) { time_steps(watch, {}, 56); });
const Row kHugeStep("library/calibration-step/100k", [](Stopwatch& watch) { time_steps(watch, {}, 100'000); });

const Row kLinearStep("library/linear-step/26x100k", [](Stopwatch& watch) {
  time_steps(watch, {.min_mm = 0, .step_mm = 0.03, .model = "bumps", .rule = "epistemic"}, 26, 51);
});

const Row kHugeFit("library/calibration-fit/100k", [](Stopwatch& watch) {
  const std::vector<planner::Placement> placements = tof_rig().sweep(100'000);
  watch.time(3, [&] { planner::Calibration({}).add(placements); });
});

const Row kSiblings("library/calibration-siblings/16x24", [](Stopwatch& watch) {
  std::vector<planner::Sibling> siblings(planner::kMaxSiblings);
  for (std::size_t unit = 0; unit < siblings.size(); ++unit) siblings[unit] = {tof_rig(unit).sweep(24)};
  watch.time(3, [&] { const planner::Calibration study({}, siblings); });
});

const Row kPredict("library/calibration-predict/1M", [](Stopwatch& watch) {
  planner::Calibration study({});
  study.add(tof_rig().sweep(24));
  const std::vector<double> distances_mm = planner::evenly_spaced(300, 3000, 1'000'000);
  watch.time(3, [&] { static_cast<void>(study.predict(distances_mm)); });
});

}  // namespace
}  // namespace leadline::bench
