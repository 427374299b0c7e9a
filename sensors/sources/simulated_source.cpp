#include <algorithm>

#include "planner/numeric/random.hpp"
#include "sensors/sources/kinds.hpp"

namespace leadline::sensors {
namespace {

class SimulatedSource : public FrameSource {
 public:
  SimulatedSource(CameraModel camera, std::function<double(double)> placement_noise_mm)
      : camera_(std::move(camera)), placement_noise_mm_(std::move(placement_noise_mm)) {}

  Footage take(const Order& order, const Pulse& pulse) override {
    planner::Random random(order.seed);
    const double shift_mm = placement_noise_mm_(order.distance_mm) * random.normal();
    CameraModel camera = camera_;
    camera.error_mm = [&](double true_mm) { return camera_.error_mm(true_mm) + shift_mm; };
    const Scene scene{.distance_mm = order.distance_mm,
                      .tilt_deg = random.uniform(-6, 6),
                      .side_mm = std::max(600.0, order.distance_mm / 5),
                      .wall_behind_mm = std::max(800.0, order.distance_mm / 4)};
    Footage footage{
        .camera = {.source = "simulated", .width = camera.width, .height = camera.height, .unit_mm = camera.unit_mm},
        .true_mm = order.distance_mm};
    while (footage.frames.size() < order.frames) {
      pulse();
      footage.frames.push_back(render(camera, scene, random.bits()));
    }
    return footage;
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
