#include "orchestrator/studies/capture/frame_camera.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "orchestrator/studies/capture/camera_json.hpp"
#include "planner/numeric/random.hpp"
#include "sensors/files/depth_image.hpp"

namespace leadline {
namespace {

constexpr int kPreviewWidth = 160;
constexpr int kStoredWidth = 320;

/// Placements from another camera, or from this one in another mode, would blend two error curves into one.
void check_same_camera(const sensors::CameraIdentity& expected, const sensors::CameraIdentity& found) {
  const auto compare = [](std::string_view what, const std::string& wanted, const std::string& given) {
    if (wanted.empty() || given.empty() || wanted == given) return;
    throw sensors::CaptureRefused(
        fmt::format("This study's camera has the {} {}, and these frames come with {}; go back to that, or start "
                    "another study.",
                    what, wanted, given));
  };
  const auto size = [](const auto& camera) {
    return camera.width > 0 ? fmt::format("{} x {}", camera.width, camera.height) : "";
  };
  compare("serial number", expected.serial, found.serial);
  compare("resolution", size(expected), size(found));
  compare("preset", expected.preset, found.preset);
  compare("firmware", expected.firmware, found.firmware);
}

}  // namespace

FrameCamera::FrameCamera(CameraSpec spec, sensors::CameraThread::Opener open)
    : spec_(std::move(spec)), thread_(std::move(open), spec_.patience) {
  // What a folder holds when it is first looked at is stale, so that must happen before anyone is told to export.
  if (spec_.source == "folder") thread_.await_start(sensors::Seconds(1));
}

sensors::Order FrameCamera::order_for(const Shot& shot, std::size_t frames) {
  sensors::Order order{frames, shot.asked_at, shot.wanted_mm(), planner::Random(spec_.seed).fork(~shot.sample).bits(),
                       shot.used_rows};
  const std::lock_guard lock(mutex_);
  order.used_rows.insert(refused_rows_.begin(), refused_rows_.end());
  return order;
}

Capture FrameCamera::capture(const Shot& shot) {
  while (true) {
    const sensors::Footage footage = thread_.take(order_for(shot, spec_.frames));
    if (footage.frames.empty()) return {};
    check_same_camera(shot.expected, footage.camera);
    try {
      return measure(footage, shot);
    } catch (const sensors::CaptureRefused& refusal) {
      // A recorded placement cannot be set up again, so the next capture passes over it.
      const std::lock_guard lock(mutex_);
      if (footage.row) refused_rows_.insert(*footage.row);
      if (!spec_.replay) throw;
      spdlog::warn("Passing over the placement recorded at {} mm. {}", footage.true_mm.value(), refusal.what());
    }
  }
}

Capture FrameCamera::measure(const sensors::Footage& footage, const Shot& shot) const {
  sensors::BoardMeter meter(spec_.aim);
  for (const sensors::DepthFrame& frame : footage.frames) meter.add(frame);
  const sensors::BoardMeasurement measured = meter.result();
  if (const std::string fault = sensors::objection(measured, spec_.limits); !fault.empty()) {
    throw sensors::CaptureRefused(fault);
  }
  const sensors::DepthFrame image = sensors::thumbnail(footage.frames[footage.frames.size() / 2], kStoredWidth);
  Capture capture{.true_mm = footage.true_mm ? *footage.true_mm : shot.true_mm.value(),
                  .readings_mm = measured.readings_mm,
                  .detail = {{"board", board_json(measured, footage.camera)},
                             {"camera", identity_json(footage.camera)},
                             {"frame_unit_mm", image.unit_mm}},
                  .png = sensors::encode_depth_image(image, sensors::ImageFormat::kPng)};
  if (footage.row) capture.detail["row"] = *footage.row;
  return capture;
}

Json FrameCamera::show(const sensors::Footage& footage, const Shot& shot) const {
  if (footage.frames.empty()) return {{"connected", true}, {"message", "The recording has no placement left."}};
  const sensors::DepthFrame& frame = footage.frames.front();
  const sensors::DepthFrame image = sensors::thumbnail(frame, kPreviewWidth);
  Json::array_t depths;
  depths.reserve(image.size());
  for (const std::uint16_t count : std::get<sensors::Counts>(image.pixels))
    depths.emplace_back(std::lround(count * image.unit_mm));
  Json reply = {{"connected", true}, {"width", image.width}, {"height", image.height}};
  reply["depth_mm"] = std::move(depths);
  try {
    check_same_camera(shot.expected, footage.camera);
    sensors::BoardMeter meter(spec_.aim);
    meter.add(frame);
    const sensors::BoardMeasurement measured = meter.result();
    reply["board"] = board_json(measured, footage.camera);
    if (std::string fault = sensors::objection(measured, spec_.limits); !fault.empty()) reply["message"] = fault;
  } catch (const std::invalid_argument& refusal) {
    reply["message"] = refusal.what();
  }
  return reply;
}

Json FrameCamera::preview(const Shot& shot) {
  const sensors::CameraThread::View view = thread_.view();
  if (!view.trouble.empty()) return {{"connected", false}, {"message", view.trouble}};
  if (view.latest) return show(*view.latest, shot);
  if (spec_.live()) {
    return {{"connected", view.working},
            {"message", view.working ? fmt::format("Export a depth frame to {}.", spec_.path.string())
                                     : "The camera is starting."}};
  }
  const std::pair key(shot.wanted_mm(), shot.sample);
  if (const std::lock_guard lock(mutex_); !shown_.is_null() && shown_for_ == key) return shown_;
  // A recording is cut into placements by the number of frames ordered.
  const Json shown = show(thread_.take(order_for(shot, spec_.places_board() ? 1 : spec_.frames)), shot);
  const std::lock_guard lock(mutex_);
  shown_for_ = key;
  return shown_ = shown;
}

}  // namespace leadline
