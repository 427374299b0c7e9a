#include "sensors/frame/render.hpp"

#include <cmath>
#include <numbers>
#include <random>

namespace leadline::sensors {
namespace {

/// What the camera makes of one true depth, in counts.
struct Response {
  Response(const CameraModel& camera, double true_mm)
      : mean((true_mm + camera.error_mm(true_mm)) / camera.unit_mm),
        sd(camera.pixel_noise_mm(true_mm) / camera.unit_mm) {}

  double mean;
  double sd;
};

/// Knuth's 64-bit generator, which is several times quicker than std::mt19937_64. Only its high bits are good.
using QuickEngine = std::linear_congruential_engine<std::uint64_t, 6364136223846793005, 1442695040888963407, 0>;

std::uint64_t good_bits(QuickEngine& random) {
  const std::uint64_t high = random() >> 32;
  return high << 32 | random() >> 32;
}

/// Close to normal, from the sum of four 12-bit uniforms in the low 48 bits, at a tenth of the cost.
double pixel_noise(std::uint64_t bits) {
  const auto sum = static_cast<int>((bits & 4095) + (bits >> 12 & 4095) + (bits >> 24 & 4095) + (bits >> 36 & 4095));
  return (sum - 2 * 4095) * (std::numbers::sqrt3 / 4096);
}

}  // namespace

DepthFrame render(const CameraModel& camera, const Scene& scene, std::uint64_t seed) {
  const Intrinsics lens = centred_intrinsics(camera.width, camera.height, camera.horizontal_fov_deg);
  const double tilt = scene.tilt_deg * std::numbers::pi / 180, wall_mm = scene.distance_mm + scene.wall_behind_mm;
  const Response wall(camera, wall_mm);
  QuickEngine random(std::mt19937_64{seed}());  // Neighbouring seeds start far apart.
  DepthFrame frame{camera.width, camera.height, {}, camera.unit_mm, lens};
  Counts& counts = frame.pixels.emplace<Counts>(frame.size());
  for (int x = 0; x < camera.width; ++x) {
    const double ray = (x - lens.cx) / lens.fx, z_mm = scene.distance_mm / (1 - ray * std::tan(tilt));
    const bool crosses_board = z_mm > 0 && z_mm < wall_mm && std::abs(ray * z_mm / std::cos(tilt)) <= scene.side_mm / 2;
    const Response board = crosses_board ? Response(camera, z_mm) : wall;
    const double half_rows = scene.side_mm / 2 / z_mm * lens.fy;
    for (int y = 0; y < camera.height; ++y) {
      const Response& seen = std::abs(y - lens.cy) <= half_rows ? board : wall;
      const std::uint64_t bits = good_bits(random);
      const double count = seen.mean + seen.sd * pixel_noise(bits) + 0.5;
      const bool hole = static_cast<int>(bits >> 48) < camera.hole_share * 65536 || count < 1 || count >= 65535;
      counts[static_cast<std::size_t>(y) * camera.width + x] = hole ? 0 : static_cast<std::uint16_t>(count);
    }
  }
  return frame;
}

}  // namespace leadline::sensors
