#include "orchestrator/capture/camera.hpp"

#include <algorithm>
#include <cmath>

#include "orchestrator/common/files.hpp"
#include "orchestrator/table/table.hpp"
#include "planner/calibration/simulated_curve.hpp"

namespace leadline {
namespace {

/// How far from the distance asked for a simulated operator puts the board.
constexpr double kPlacingErrorMm = 5;

class SimulatedCamera : public Camera {
 public:
  explicit SimulatedCamera(const CameraSpec& spec)
      : curve_(planner::simulated_curve(spec.curve, spec.seed)),
        random_(spec.seed),
        offset_mm_(spec.origin_offset_mm) {}

  Capture capture(const Shot& shot) override {
    planner::Random random = random_.fork(shot.sample);
    const double slip_mm = random.uniform(-kPlacingErrorMm, kPlacingErrorMm);
    const double true_mm = shot.true_mm ? *shot.true_mm : std::max(0.0, std::round(*shot.asked_mm + slip_mm));
    return {true_mm, {curve_.read(true_mm, random) + offset_mm_}};
  }

 private:
  planner::SimulatedCurve curve_;
  planner::Random random_;
  double offset_mm_;
};

/// Answers from the nearest placement of a recorded table that the study has not had yet.
class TableCamera : public Camera {
 public:
  explicit TableCamera(const CameraSpec& spec)
      : rows_(read_measurements(read_file(spec.path, kMaxTableBytes), spec.path, spec.columns)) {}

  Capture capture(const Shot& shot) override {
    const double wanted_mm = shot.true_mm ? *shot.true_mm : *shot.asked_mm;
    const auto gap_mm = [&](std::size_t row) { return std::abs(rows_[row].true_mm - wanted_mm); };
    std::optional<std::size_t> nearest;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if ((!nearest || gap_mm(row) < gap_mm(*nearest)) && !shot.used_rows.contains(row)) nearest = row;
    }
    if (!nearest) return {};
    return {rows_[*nearest].true_mm, rows_[*nearest].readings_mm, nearest};
  }

 private:
  std::vector<TablePlacement> rows_;
};

}  // namespace

CameraSpec::CameraSpec(const Fields& study, std::uint64_t planner_seed) {
  const Fields camera = study.table("camera", {"source", "type", "serial", "path", "curve", "seed", "true_column",
                                               "reading_column", "unit", "origin_offset_mm", "warm_up_s"});
  source = camera.choice("source", {"manual", "simulated", "table"}, "manual");
  type = camera.name("type", "");
  serial = camera.name("serial", "");
  path = source == "table" ? camera.text("path") : camera.text("path", "");
  curve = camera.choice("curve", {"textbook", "stereo", "tof"}, "stereo");
  seed = camera.whole("seed", 0, INT64_MAX, planner_seed);
  columns = {camera.text("true_column", ""), camera.text("reading_column", ""),
             camera.choice("unit", {"m", "cm", "mm"}, "")};
  origin_offset_mm = camera.number("origin_offset_mm", -1000, 1000, 0);
  warm_up_s = camera.number("warm_up_s", 0, 86'400, 0);
}

std::shared_ptr<Camera> open_camera(const CameraSpec& spec) {
  if (spec.simulated()) return std::make_shared<SimulatedCamera>(spec);
  if (spec.source == "table") return std::make_shared<TableCamera>(spec);
  throw std::invalid_argument("A `manual` camera cannot be captured from; tell its reading instead.");
}

}  // namespace leadline
