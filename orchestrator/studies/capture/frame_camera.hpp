#pragma once

#include <mutex>

#include "orchestrator/studies/capture/camera.hpp"

namespace leadline {

/// A camera whose readings come from measuring the board in depth frames.
class FrameCamera : public Camera {
 public:
  FrameCamera(CameraSetup setup, sensors::CameraThread::Opener open);

  Capture capture(const Shot& shot) override;
  api::Preview preview(const Shot& shot) override;
  sensors::CameraThread::View view() const override { return thread_.view(); }
  void close() override { thread_.close(); }

 private:
  sensors::FrameRequest request_for(const Shot& shot, std::size_t frames);
  api::Preview show(const sensors::Snapshot& snapshot, const Shot& shot) const;
  api::Preview show_next_placement(const Shot& shot);

  const CameraSetup setup_;
  sensors::CameraThread thread_;

  std::mutex mutex_;
  std::set<std::size_t> refused_rows_;
  /// A camera that is not live shows the coming placement, which changes only with the distance and the sample.
  std::optional<std::pair<double, std::int64_t>> shown_for_;
  api::Preview shown_;
};

}  // namespace leadline
