#pragma once

#include <functional>
#include <memory>
#include <string>

#include "sensors/sources/detachable_thread.hpp"
#include "sensors/sources/source.hpp"

namespace leadline::sensors {

/// Runs a source on a thread of its own, and opens it again whenever it fails. Whatever the source does, `view`
/// returns at once and the destructor within a second. Safe to use from any thread.
class CameraThread {
 public:
  using Opener = std::function<std::unique_ptr<FrameSource>()>;

  struct View {
    bool working = false;
    std::string trouble;                     ///< Empty while it works, and while it first starts.
    std::optional<Instant> streaming_since;  ///< Of a camera that has sent frames without a break.
    std::shared_ptr<const Snapshot> latest;  ///< Null unless it works and has shown something.
  };

  /// A source that gives no sign of life for `timeout` is taken to hang.
  CameraThread(Opener open, Seconds timeout);
  ~CameraThread();

  View view() const;

  /// Waits, at most this long, until the source first works or fails.
  void await_start(Seconds limit);

  /// Calls `visit` with each frame, on the caller's thread. The source waits for it, so at most three frames are in
  /// memory. Throws CameraUnavailable when the source cannot be opened, fails or hangs.
  CaptureInfo take(const FrameRequest& request, const std::function<void(DepthFrame)>& visit);

  /// Ends the source's work, and fails every `take`, without waiting.
  void close();

 private:
  class Worker;

  std::shared_ptr<Worker> worker_;
  DetachableThread thread_;
};

}  // namespace leadline::sensors
