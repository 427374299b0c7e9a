#include <algorithm>
#include <random>

#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_real_distribution.hpp>

#include "sensors/sources/frame_sources.hpp"

namespace leadline::sensors {
namespace {

class SimulatedSource : public FrameSource {
 public:
  SimulatedSource(CameraModel camera, std::function<double(double)> placement_noise_mm)
      : camera_(std::move(camera)), placement_noise_mm_(std::move(placement_noise_mm)) {}

  CaptureInfo take(const FrameRequest& request, const FrameSink& sink) override {
    std::mt19937_64 random(
        request.seed);  // With Boost's distributions, since the standard ones differ between libraries.
    const double shift_mm = placement_noise_mm_(request.distance_mm) * boost::random::normal_distribution<>()(random);
    CameraModel camera = camera_;
    camera.error_mm = [&](double true_mm) { return camera_.error_mm(true_mm) + shift_mm; };
    const Scene scene{.distance_mm = request.distance_mm,
                      .tilt_deg = boost::random::uniform_real_distribution<>(-6, 6)(random),
                      .side_mm = std::max(600.0, request.distance_mm / 5),
                      .wall_behind_mm = std::max(800.0, request.distance_mm / 4)};
    for (std::size_t frame = 0; frame < request.frames; ++frame) sink.add(render(camera, scene, random()));
    return {
        .frames = request.frames,
        .camera = {.source = "simulated", .width = camera.width, .height = camera.height, .unit_mm = camera.unit_mm},
        .true_mm = request.distance_mm};
  }

 private:
  CameraModel camera_;
  std::function<double(double)> placement_noise_mm_;
};

}  // namespace

std::unique_ptr<FrameSource> simulated_source(CameraModel camera, std::function<double(double)> placement_noise_mm) {
  return std::make_unique<SimulatedSource>(std::move(camera), std::move(placement_noise_mm));
}

}  // namespace leadline::sensors
