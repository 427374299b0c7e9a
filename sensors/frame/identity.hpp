#pragma once

#include <string>

namespace leadline::sensors {

/// Which camera, in which mode. Empty text and zero mean unknown.
struct CameraIdentity {
  std::string source;  ///< As in a study's `camera.source`.
  std::string type;
  std::string serial;
  std::string firmware;
  std::string preset;
  int width = 0;
  int height = 0;
  double unit_mm = 0;  ///< What one count of a 16-bit frame stands for.

  bool operator==(const CameraIdentity&) const = default;
};

/// Calls `visit(name, field)` for each field of a CameraIdentity.
void for_each_field(auto& camera, const auto& visit) {
  visit("source", camera.source);
  visit("type", camera.type);
  visit("serial", camera.serial);
  visit("firmware", camera.firmware);
  visit("preset", camera.preset);
  visit("width", camera.width);
  visit("height", camera.height);
  visit("unit_mm", camera.unit_mm);
}

}  // namespace leadline::sensors
