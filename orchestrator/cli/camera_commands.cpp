// `leadline cameras` and `leadline measure`.
#include <fmt/core.h>

#include "orchestrator/studies/capture/camera_json.hpp"
#include "orchestrator/studies/capture/camera_spec.hpp"
#include "orchestrator/cli/frame_inputs.hpp"
#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/cli/terminal.hpp"
#include "orchestrator/service/wire.hpp"
#include "sensors/sources/frame_files.hpp"

namespace leadline::cli {
namespace {

ExitStatus show_cameras(const Invocation& invocation) {
  const Json reply = list_cameras();
  summary::Table table{{{"source"}, {"type"}, {"serial"}, {"firmware"}, {"path"}}};
  for (const Json& camera : reply["cameras"]) {
    table.rows.push_back({camera["source"], camera.value("type", ""), camera.value("serial", ""),
                          camera.value("firmware", ""), camera.value("path", "")});
  }
  for (const Json& note : reply["notes"]) say(note);
  invocation.print(reply, table.rows.empty() ? "No depth camera is attached." : table_text(table));
  return kDone;
}

Json measurement_json(const sensors::BoardMeter& meter, const sensors::CameraIdentity& camera) {
  const sensors::BoardMeasurement measured = meter.result();
  Json json = board_json(measured, camera);
  json["frames"] = measured.frames;
  if (std::string fault = sensors::objection(measured, {.max_tilt_deg = 90}); !fault.empty()) json["warning"] = fault;
  return json;
}

std::string measurements_text(const Json& reply) {
  summary::Table table{{{"file"},
                        {"frames", true},
                        {"reading mm", true},
                        {"tilt °", true},
                        {"fill", true},
                        {"plane RMS mm", true},
                        {"pixel noise mm", true},
                        {"motion mm", true}}};
  std::string warnings;
  const auto add = [&](const std::string& name, const Json& board) {
    if (!board.contains("reading_mm")) return;
    std::vector<std::string> row = {name, board["frames"].dump()};
    for (const char* key : {"reading_mm", "tilt_deg", "fill_rate", "plane_rms_mm", "pixel_noise_mm", "motion_mm"}) {
      row.push_back(board.contains(key) ? fmt::format("{:.2f}", board[key].get<double>()) : "");
    }
    table.rows.push_back(std::move(row));
    if (board.contains("warning")) warnings += fmt::format("{}: {}\n", name, board["warning"].get<std::string>());
  };
  for (const Json& file : reply["files"]) add(file["file"], file);
  if (table.rows.size() > 1) add("as one placement", reply);
  if (reply.contains("assumed_fov_deg")) {
    warnings += fmt::format("The tilt assumes a {}° field of view; give --intrinsics.\n", sensors::kAssumedFovDeg);
  }
  return table.rows.empty() ? "No board was measured." : table_text(table) + warnings;
}

ExitStatus measure_frames(const Invocation& invocation) {
  const Fields arguments(invocation.arguments, "", {"frames", "unit_mm", "intrinsics", "point", "region"});
  const sensors::SourceOptions options{.unit_mm = read_unit_mm(arguments), .intrinsics = read_intrinsics(arguments)};
  const sensors::Aim aim = read_aim(arguments);
  const std::vector<FrameFile> files = frame_files(arguments.required("frames"), sensors::is_frames_name);

  std::vector<sensors::BoardMeter> meters(files.size(), sensors::BoardMeter(aim));
  std::atomic<bool> lens_assumed = false;
  const auto measure_file = [&](std::size_t index, Json& result) {
    const sensors::CameraIdentity camera = sensors::read_frames(files[index].path, options, [&](const auto& frame) {
      meters[index].add(frame);
      if (!frame.intrinsics) lens_assumed = true;
      return true;
    });
    result = {{"camera", identity_json(camera)}, {"frames", meters[index].frames()}};
    result.update(measurement_json(meters[index], camera));
  };
  ExitStatus status = kDone;
  const Json results = for_each_file(files, "Measuring", measure_file, status);

  sensors::BoardMeter whole;
  Json camera;
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (results[index].contains("error")) continue;
    whole.add(meters[index]);
    camera = results[index]["camera"];
  }
  Json reply = camera.is_null() ? error_json({400, "bad_input", results[0]["error"]})
                                : measurement_json(whole, identity_from(camera));
  reply["files"] = results;
  if (!camera.is_null() && lens_assumed) reply["assumed_fov_deg"] = sensors::kAssumedFovDeg;
  invocation.print(reply, measurements_text(reply));
  return status;
}

}  // namespace

std::vector<Command> camera_commands() {
  return {{.name = "cameras", .summary = "List the depth cameras attached", .run = show_cameras, .uses_lab = false},
          {.name = "measure",
           .summary = "Measure the board in depth frames",
           .options = {{"FRAMES", Value::kPaths, "PNG, TIFF, PGM, .npy, .bag or .oni files, or folders of them", true},
                       kUnitMm,
                       {"--intrinsics", Value::kNumbers, "fx,fy,cx,cy in pixels, for the tilt and the optical axis"},
                       {"--point", Value::kNumbers, "x,y of a pixel on the board (default: the optical axis)"},
                       {"--region", Value::kNumbers, "x,y,width,height of the pixels to look in"}},
           .run = measure_frames,
           .uses_lab = false,
           .example = "leadline measure frames/ --unit-mm 1 --intrinsics 425,425,424,240"}};
}

}  // namespace leadline::cli
