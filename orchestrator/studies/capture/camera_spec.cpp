#include "orchestrator/studies/capture/camera_spec.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace leadline {
namespace {

constexpr double kMaxPixelCoordinate = 1e6;

/// Empty where the key is absent. `form` names the numbers, between commas.
std::vector<double> pixel_numbers(const Fields& fields, std::string_view key, std::string_view form) {
  std::vector<double> numbers = fields.numbers(key, 0, kMaxPixelCoordinate);
  if (fields.has(key) && std::ssize(numbers) != std::ranges::count(form, ',') + 1) {
    fields.reject(key, fmt::format("must be {}, in pixels", form));
  }
  return numbers;
}

void read_source(const Fields& camera, sensors::SourceOptions& options) {
  const std::string& source = options.source =
      camera.choice("source", {"manual", "simulated", "table", "folder", "realsense", "openni2", "v4l2"}, "manual");
  const bool needs_path = source == "table" || source == "folder" || source == "v4l2";
  options.path = needs_path ? camera.text("path") : camera.text("path", "");
  options.serial = camera.name("serial", "");
  options.unit_mm = read_unit_mm(camera);
  options.intrinsics = read_intrinsics(camera);
  options.replay = camera.flag("replay");
  options.file_wait = sensors::Seconds(camera.number("wait_s", 0, 600, options.file_wait.count()));
  if (const auto size = pixel_numbers(camera, "resolution", "width, height"); !size.empty()) {
    options.width = static_cast<int>(size[0]);
    options.height = static_cast<int>(size[1]);
  }
  if (source == "v4l2" && !options.unit_mm) camera.reject("unit_mm", "is missing, and a V4L2 driver does not say it");
  if (options.replay && source != "folder") camera.reject("replay", "is only for a `folder` camera");
  if (source == "realsense" && !options.path.empty() && !sensors::is_recorded(options)) {
    camera.reject("path", "must be a .bag file; for a live camera, leave it out");
  }
  if (options.unit_mm && (source == "realsense" || source == "openni2")) {
    camera.reject("unit_mm", "is read from this camera; leave it out");
  }
}

}  // namespace

std::optional<double> read_unit_mm(const Fields& fields) { return fields.optional_number("unit_mm", 0.001, 1000); }

std::optional<sensors::Intrinsics> read_intrinsics(const Fields& fields) {
  const std::vector<double> lens = pixel_numbers(fields, "intrinsics", "fx, fy, cx, cy");
  if (lens.empty()) return std::nullopt;
  if (std::min(lens[0], lens[1]) < 1) fields.reject("intrinsics", "must start with the focal lengths, in pixels");
  return sensors::Intrinsics{lens[0], lens[1], lens[2], lens[3]};
}

sensors::Aim read_aim(const Fields& fields) {
  const std::vector<double> point = pixel_numbers(fields, "point", "x, y");
  const std::vector<double> box = pixel_numbers(fields, "region", "x, y, width, height");
  if (!point.empty() && !box.empty()) fields.reject("point", "cannot go with a region");
  if (!point.empty()) return sensors::Pixel{point[0], point[1]};
  if (box.empty()) return {};
  if (std::min(box[2], box[3]) < 4) fields.reject("region", "must be at least 4 pixels wide and high");
  const auto whole = [&](std::size_t index) { return static_cast<int>(box[index]); };
  return sensors::Region{whole(0), whole(1), whole(2), whole(3)};
}

CameraSpec::CameraSpec(const Fields& study, std::uint64_t planner_seed) {
  const Fields camera = study.table("camera",
                                    {"source", "type", "serial", "path", "origin_offset_mm", "warm_up_s", "curve",
                                     "seed", "render", "true_column", "reading_column", "unit"},
                                    {"unit_mm", "intrinsics", "resolution", "replay", "wait_s", "frames", "point",
                                     "region", "min_fill_rate", "max_tilt_deg", "max_motion_percent"});
  read_source(camera, *this);
  type = camera.name("type", "");
  origin_offset_mm = camera.number("origin_offset_mm", -1000, 1000, 0);
  warm_up_s = camera.number("warm_up_s", 0, 86'400, 0);

  curve = camera.choice("curve", {"textbook", "stereo", "tof"}, "stereo");
  seed = camera.whole("seed", 0, INT64_MAX, planner_seed);
  if (camera.has("render")) render = camera.flag("render");
  columns = {camera.text("true_column", ""), camera.text("reading_column", ""),
             camera.choice("unit", {"m", "cm", "mm"}, "")};
  if (camera.has("unit") && source == "folder") camera.reject("unit", "is for a table; frames take `unit_mm`");

  frames = camera.whole("frames", 1, 100, simulated() ? 4 : 15);
  aim = read_aim(camera);
  limits.min_fill_rate = camera.number("min_fill_rate", 0, 1, limits.min_fill_rate);
  limits.max_tilt_deg = camera.number("max_tilt_deg", 0, 90, limits.max_tilt_deg);
  limits.max_motion_percent = camera.number("max_motion_percent", 0, 100, limits.max_motion_percent);
}

}  // namespace leadline
