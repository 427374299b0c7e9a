#include "orchestrator/studies/capture/camera_json.hpp"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "sensors/sources/backend.hpp"

namespace leadline {

Json identity_json(const sensors::CameraIdentity& camera) {
  Json json = Json::object();
  sensors::for_each_field(camera, [&]<class T>(const char* key, const T& value) {
    if (value != T{}) json[key] = value;
  });
  return json;
}

sensors::CameraIdentity identity_from(const Json& json) {
  sensors::CameraIdentity camera;
  sensors::for_each_field(camera, [&](const char* key, auto& value) { value = json.value(key, value); });
  return camera;
}

Json board_json(const sensors::BoardMeasurement& measured, const sensors::CameraIdentity& camera) {
  const auto rounded = [](double value) { return std::round(value * 1e4) / 1e4; };
  const sensors::Board& board = measured.board;
  Json json = {{"reading_mm", rounded(board.reading_mm)},
               {"tilt_deg", rounded(board.tilt_deg)},
               {"fill_rate", rounded(board.fill_rate)},
               {"plane_rms_mm", rounded(board.plane_rms_mm)},
               {"outline", Json::array()}};
  if (measured.pixel_noise_mm) json["pixel_noise_mm"] = rounded(*measured.pixel_noise_mm);
  if (measured.readings_mm.size() > 1) json["motion_mm"] = rounded(measured.motion_mm);
  const auto share = [&](double at, int size) { return rounded(std::clamp((at + 0.5) / size, 0.0, 1.0)); };
  for (const auto& [x, y] : board.outline) json["outline"].push_back({share(x, camera.width), share(y, camera.height)});
  return json;
}

Json list_cameras() {
  const sensors::CameraSurvey survey = sensors::survey_cameras();
  Json reply = {{"cameras", Json::array()}, {"notes", survey.notes}};
  for (const auto& [identity, path] : survey.cameras) {
    Json& camera = reply["cameras"].emplace_back(identity_json(identity));
    // An OpenNI address changes when the camera is plugged in again, so a serial number is the better name.
    if (!path.empty() && (identity.source == "v4l2" || identity.serial.empty())) camera["path"] = path;
  }
  return reply;
}

}  // namespace leadline
