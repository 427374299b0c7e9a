#pragma once

#include "sensors/sources/source.hpp"

namespace leadline::sensors {

/// A running camera.
class DepthStream {
 public:
  static constexpr int kReadTimeoutMs = 200;

  virtual ~DepthStream() = default;
  virtual CameraIdentity identity() const = 0;
  /// The next frame, or nothing after the timeout.
  virtual std::optional<DepthFrame> read() = 0;
};

struct AttachedCamera {
  CameraIdentity identity;
  std::string path;  ///< What a study gives as `camera.path`, if it needs one.
};

/// Returns whether it wants more.
using FrameVisitor = std::function<bool(DepthFrame)>;

/// What Leadline needs of a camera SDK.
struct Backend {
  std::vector<AttachedCamera> (*list)();
  std::unique_ptr<DepthStream> (*open)(const SourceOptions& options);
  /// Visits every depth frame of a recording, in order. Null where the SDK has no recordings.
  CameraIdentity (*play)(const std::filesystem::path& path, const FrameVisitor& visit);
};

// These SDKs are modules, loaded on first use so that Leadline starts quickly and runs without them.
const Backend& realsense_backend();
const Backend& openni2_backend();

}  // namespace leadline::sensors

/// The one symbol that a module exports.
extern "C" const leadline::sensors::Backend* leadline_backend();
