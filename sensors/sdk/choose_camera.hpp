#pragma once

#include <algorithm>

#include <fmt/format.h>

#include "sensors/sources/backend.hpp"

namespace leadline::sensors {

/// The index of the camera with this serial number or, given none, of the only camera.
inline std::size_t choose_camera(const std::vector<AttachedCamera>& cameras, const std::string& serial) {
  if (cameras.empty()) throw CameraUnavailable("No camera is attached; plug it in, and see `leadline cameras`.");
  if (serial.empty() && cameras.size() == 1) return 0;
  std::vector<std::string> serials(cameras.size());
  std::ranges::transform(cameras, serials.begin(), [](const auto& camera) { return camera.identity.serial; });
  if (serial.empty()) {
    throw CameraUnavailable(fmt::format("Several cameras are attached ({}); unplug the others, or give camera.serial.",
                                        fmt::join(serials, ", ")));
  }
  const auto found = std::ranges::find(serials, serial);
  if (found == serials.end()) {
    throw CameraUnavailable(fmt::format("This study is of camera {}, and only {} is attached; plug in the right one.",
                                        serial, fmt::join(serials, ", ")));
  }
  return found - serials.begin();
}

}  // namespace leadline::sensors
