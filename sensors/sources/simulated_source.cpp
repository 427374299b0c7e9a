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
    // Long ranges get a coarser unit and a larger board, as they would on a real bench.
    CameraModel camera = camera_;
    while (order.distance_mm > 50'000 * camera.unit_mm) camera.unit_mm *= 10;
    // Readings are never negative, so a board at the lens reads as the least that the camera can say.
    const double least_mm = 5 * (camera.unit_mm + camera.pixel_noise_mm(order.distance_mm));
    camera.error_mm = [&](double true_mm) {
      return std::max(camera_.error_mm(true_mm) + shift_mm, least_mm - true_mm);
    };
    const Scene scene{.distance_mm = std::max(order.distance_mm, 1.0),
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
