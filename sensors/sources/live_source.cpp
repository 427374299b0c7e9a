#include <algorithm>

#include "sensors/sources/kinds.hpp"

namespace leadline::sensors {
namespace {

/// No driver here queues more frames than this.
constexpr std::size_t kQueuedFrames = 4;
/// A camera that has just started is still setting its exposure.
constexpr std::size_t kSettlingFrames = 30;

class LiveSource : public FrameSource {
 public:
  LiveSource(std::unique_ptr<DepthStream> stream, SourceOptions options)
      : stream_(std::move(stream)), options_(std::move(options)), camera_(stream_->identity()) {}

  bool streams() const override { return true; }

  std::optional<Footage> watch() override {
    std::optional<DepthFrame> frame = read();
    if (!frame) return std::nullopt;
    Footage footage{.camera = camera_};
    footage.frames.push_back(std::move(*frame));
    return footage;
  }

  Footage take(const Order& order, const Pulse& pulse) override {
    const std::size_t last_stale = std::max(seen_ + kQueuedFrames, kSettlingFrames);
    Footage footage;
    while (footage.frames.size() < order.frames) {
      std::optional<DepthFrame> frame = read();
      pulse();
      if (frame && seen_ > last_stale) footage.frames.push_back(std::move(*frame));
    }
    footage.camera = stream_->identity();  // Asked again, since another program may have changed the preset.
    return footage;
  }

 private:
  std::optional<DepthFrame> read() {
    std::optional<DepthFrame> frame = stream_->read();
    const Instant now = std::chrono::steady_clock::now();
    if (!frame) {
      if (now - last_frame_at_ < options_.patience) return std::nullopt;
      throw CameraUnavailable("The camera has stopped sending frames; check its cable.");
    }
    ++seen_;
    last_frame_at_ = now;
    if (!frame->intrinsics) frame->intrinsics = options_.intrinsics;
    return frame;
  }

  std::unique_ptr<DepthStream> stream_;
  SourceOptions options_;
  CameraIdentity camera_;
  std::size_t seen_ = 0;
  Instant last_frame_at_ = std::chrono::steady_clock::now();
};

}  // namespace

std::unique_ptr<FrameSource> live_source(std::unique_ptr<DepthStream> stream, const SourceOptions& options) {
  return std::make_unique<LiveSource>(std::move(stream), options);
}

}  // namespace leadline::sensors
