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

}  // namespace leadline::sensors
