// Calibration's worlds: a built-in error curve, or a table of a real camera's measurements.
#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "orchestrator/studies/calibration/calibration_spec.hpp"
#include "orchestrator/api/files.hpp"
#include "orchestrator/tools/simulation/world.hpp"
#include "orchestrator/formats/table/table.hpp"
#include "planner/calibration/placement.hpp"
#include "planner/calibration/simulated_curve.hpp"

namespace leadline::simulation {
namespace {

constexpr std::size_t kScoredDistances = 101;
constexpr std::size_t kTruthBins = 25;
constexpr std::size_t kLeastRecordedPlacements = 6;

/// Whole millimetres with one digit changed or two swapped, or else centimetres.
double mistype(double true_mm, planner::Random& random) {
  std::string digits = std::to_string(std::llround(true_mm));
  const std::size_t at = random.below(digits.size());
  const double kind = random.uniform();
  if (kind < 0.25) return true_mm / 10;
  if (kind < 0.5 && at > 0 && digits[at] != digits[at - 1]) {
    std::swap(digits[at], digits[at - 1]);
  } else {
    digits[at] = static_cast<char>('0' + (digits[at] - '0' + 1 + random.below(9)) % 10);
  }
  return std::stod(digits);
}

class CameraSubject : public Subject {
 public:
  CameraSubject(const Plan& plan, const CalibrationSpec& spec) : plan_(plan), spec_(spec) {}

  void set_up(Operations& lab, Json study) override {
    study["camera"] = camera();
    study["camera"]["warm_up_s"] = spec_.camera.warm_up_s;
    path_ = study_path(study);
    lab.post("studies", std::move(study));
  }

  std::optional<Answer> answer(const Json& request, planner::Random random) override {
    std::optional<TablePlacement> placement = place(request.at("distance_mm"), random);
    if (!placement) return std::nullopt;
    const double moved_m = std::abs(placement->true_mm - board_mm_.value_or(placement->true_mm)) / 1000;
    board_mm_ = placement->true_mm;
    Answer answer{.seconds = plan_.seconds_per_sample + spec_.planner.cost_per_metre_s * moved_m};
    answer.fields["true_mm"] = random.chance(plan_.faults.mistyped) ? mistype(*board_mm_, random) : *board_mm_;
    answer.fields["readings_mm"] = placement->readings_mm;
    return answer;
  }

  Metrics score(Operations& lab, bool is_final) override {
    Json distances;
    distances["distance_mm"] = distances_mm_;
    const Json curve = lab.post(path_ + "/predict", std::move(distances));
    const Json& learnt = curve.at("error_mm");
    const Json& lower = curve.at("lower_mm");
    const Json& upper = curve.at("upper_mm");
    double squares = 0, uncorrected_squares = 0, largest = 0, covered = 0;
    bool within_tolerance = true;
    for (std::size_t at = 0; at < errors_mm_.size(); ++at) {
      const double left_mm = std::abs(learnt[at].get<double>() - errors_mm_[at]);
      squares += left_mm * left_mm;
      uncorrected_squares += errors_mm_[at] * errors_mm_[at];
      largest = std::max(largest, left_mm);
      covered += lower[at].get<double>() <= errors_mm_[at] && errors_mm_[at] <= upper[at].get<double>() ? 1 : 0;
      within_tolerance = within_tolerance && left_mm <= spec_.planner.tolerance_at(distances_mm_[at]);
    }
    const auto count = static_cast<double>(errors_mm_.size());
    Metrics metrics{{"rmse_mm", std::sqrt(squares / count)},
                    {"uncorrected_rmse_mm", std::sqrt(uncorrected_squares / count)},
                    {"max_error_mm", largest},
                    {"coverage", covered / count}};
    if (is_final && spec_.planner.has_tolerance()) {
      const bool passed = lab.get(path_).value("verdict", "") == "pass";
      metrics["passes"] = passed ? 1 : 0;
      metrics["false_passes"] = passed && !within_tolerance ? 1 : 0;
    }
    return metrics;
  }

 protected:
  void add_truth(double distance_mm, double error_mm) {
    distances_mm_.push_back(distance_mm);
    errors_mm_.push_back(error_mm);
  }

 private:
  /// What the study is told of its camera.
  virtual Json camera() const = 0;
  virtual std::optional<TablePlacement> place(double asked_mm, planner::Random& random) = 0;

  const Plan& plan_;
  const CalibrationSpec& spec_;
  std::string path_;
  std::optional<double> board_mm_;
  std::vector<double> distances_mm_;
  std::vector<double> errors_mm_;
};

/// Each seed is another camera of the study's `camera.curve`.
class CurveSubject : public CameraSubject {
 public:
  CurveSubject(const Plan& plan, const CalibrationSpec& spec, std::uint64_t seed)
      : CameraSubject(plan, spec), name_(spec.camera.curve), curve_(planner::simulated_curve(name_, seed)) {
    for (std::size_t at = 0; at < kScoredDistances; ++at) {
      const double mm =
          std::lerp(spec.planner.min_mm, spec.planner.max_mm, static_cast<double>(at) / (kScoredDistances - 1));
      add_truth(mm, curve_.error_mm(mm));
    }
    if (!plan.render) return;
    const Json study = {{"camera", CurveSubject::camera()}};
    renderer_ = open_camera(CameraSpec(Fields(study, "", {"camera"}), seed));
  }

 private:
  Json camera() const override { return {{"source", "simulated"}, {"curve", name_}}; }

  std::optional<TablePlacement> place(double asked_mm, planner::Random& random) override {
    if (!renderer_) return TablePlacement{asked_mm, {curve_.read(asked_mm, random)}};
    const Capture capture = renderer_->capture({.asked_mm = asked_mm, .sample = ++rendered_});
    return TablePlacement{capture.true_mm, capture.readings_mm};
  }

  std::string name_;
  planner::SimulatedCurve curve_;
  std::shared_ptr<Camera> renderer_;
  std::int64_t rendered_ = 0;
};

/// Half of a recording's placements answer requests. The truth is the running median of the other half.
class RecordingSubject : public CameraSubject {
 public:
  RecordingSubject(const Plan& plan, const CalibrationSpec& spec, const std::vector<TablePlacement>& by_distance,
                   std::uint64_t seed)
      : CameraSubject(plan, spec) {
    planner::Random random = planner::Random(seed).fork(kSplitStream);
    std::vector<const TablePlacement*> held_out;
    for (std::size_t pair = 0; pair + 1 < by_distance.size(); pair += 2) {
      const std::size_t held = random.below(2);
      held_out.push_back(&by_distance[pair + held]);
      unused_.push_back(&by_distance[pair + 1 - held]);
    }
    const std::size_t bins = std::min(kTruthBins, held_out.size());
    for (std::size_t bin = 0; bin < bins; ++bin) {
      std::vector<double> true_mm;
      std::vector<double> error_mm;
      for (std::size_t at = held_out.size() * bin / bins; at < held_out.size() * (bin + 1) / bins; ++at) {
        true_mm.push_back(held_out[at]->true_mm);
        error_mm.push_back(planner::summarise_readings(true_mm.back(), held_out[at]->readings_mm).error_mm());
      }
      add_truth(planner::median_of(true_mm), planner::median_of(error_mm));
    }
  }

 private:
  Json camera() const override { return {{"source", "manual"}}; }

  std::optional<TablePlacement> place(double asked_mm, planner::Random& /*random*/) override {
    if (unused_.empty()) return std::nullopt;
    const auto nearest = std::ranges::min_element(
        unused_, {}, [&](const TablePlacement* placement) { return std::abs(placement->true_mm - asked_mm); });
    TablePlacement placement = **nearest;
    unused_.erase(nearest);
    return placement;
  }

  std::vector<const TablePlacement*> unused_;
};

World recording_world(const Plan& plan, const std::shared_ptr<const CalibrationSpec>& spec) {
  const std::string bytes = read_file(plan.table, kMaxTableBytes);
  auto placements =
      std::make_shared<std::vector<TablePlacement>>(read_measurements(bytes, plan.table, spec->camera.columns));
  for (TablePlacement& placement : *placements) placement.true_mm += spec->camera.origin_offset_mm;
  std::erase_if(*placements, [&](const TablePlacement& placement) {
    return placement.true_mm < spec->planner.min_mm || placement.true_mm > spec->planner.max_mm;
  });
  if (placements->size() < kLeastRecordedPlacements) {
    throw std::invalid_argument(fmt::format("{} has {} placements within the study's `range`; a simulation needs {}.",
                                            plan.table, placements->size(), kLeastRecordedPlacements));
  }
  std::ranges::stable_sort(*placements, {}, &TablePlacement::true_mm);
  return {describe_table(plan.table, bytes), "rmse_mm", [&plan, spec, placements](std::uint64_t seed) {
            return std::make_unique<RecordingSubject>(plan, *spec, *placements, seed);
          }};
}

}  // namespace

World camera_world(const Plan& plan) {
  const auto spec = std::make_shared<const CalibrationSpec>(parse_calibration_spec(plan.study));
  World world{fmt::format("the {} camera{}", spec->camera.curve, plan.render ? ", rendered" : ""), "rmse_mm",
              [&plan, spec](std::uint64_t seed) { return std::make_unique<CurveSubject>(plan, *spec, seed); }};
  if (!plan.table.empty()) world = recording_world(plan, spec);
  world.description += fmt::format(" from {} to {} mm", spec->planner.min_mm, spec->planner.max_mm);
  return world;
}

}  // namespace leadline::simulation
