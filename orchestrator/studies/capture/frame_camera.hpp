#pragma once

#include <mutex>

#include "orchestrator/studies/capture/camera.hpp"

namespace leadline {

/// A camera whose readings come from measuring the board in depth frames.
class FrameCamera : public Camera {
 public:
  FrameCamera(CameraSpec spec, sensors::CameraThread::Opener open);

  Capture capture(const Shot& shot) override;
  Json preview(const Shot& shot) override;
  sensors::CameraThread::View view() const override { return thread_.view(); }
  void close() override { thread_.close(); }

 private:
  sensors::Order order_for(const Shot& shot, std::size_t frames);
  Capture measure(const sensors::Footage& footage, const Shot& shot) const;
  Json show(const sensors::Footage& footage, const Shot& shot) const;

  const CameraSpec spec_;
  sensors::CameraThread thread_;

  std::mutex mutex_;
  std::set<std::size_t> refused_rows_;
  /// A camera that is not live shows the coming placement, which changes only with the distance and the sample.
  std::pair<double, std::int64_t> shown_for_;
  Json shown_;
};

}  // namespace leadline
