#include <cmath>
#include <sstream>

#include <catch2/catch.hpp>

#include "planner/numeric/random.hpp"
#include "sensors/board/board_meter.hpp"
#include "sensors/files/depth_image.hpp"
#include "sensors/frame/render.hpp"
#include "tests/support/files.hpp"

namespace leadline::sensors {
namespace {

using Catch::Contains;

CameraModel noisy_camera(double noise_mm, double hole_share = 0.05) {
  return {.width = 640, .height = 360, .hole_share = hole_share, .pixel_noise_mm = [=](double) { return noise_mm; }};
}

void paint(DepthFrame& frame, const Region& region, std::uint16_t count) {
  for (int y = region.y; y < region.y + region.height; ++y) {
    std::fill_n(&std::get<Counts>(frame.pixels)[y * frame.width + region.x], region.width, count);
  }
}

BoardMeasurement measure_frames(const CameraModel& camera, const std::function<Scene(int)>& scene_at) {
  BoardMeter meter;
  for (int frame = 0; frame < 12; ++frame) meter.add(render(camera, scene_at(frame), frame));
  return meter.result();
}

TEST_CASE("A board a tenth of the frame wide is measured through noise and holes, before a near or far wall") {
  planner::Random random(4);
  for (int trial = 0; trial < 40; ++trial) {
    const double distance_mm = random.uniform(300, 5000), noise_mm = distance_mm * random.uniform(0, 0.008);
    const double tilt_deg = random.uniform(0, 30), hole_share = random.uniform(0, 0.4);
    const Scene scene{distance_mm, tilt_deg, 0.14 * distance_mm / std::cos(tilt_deg / 57.3),
                      distance_mm * random.uniform(0.08, 1)};
    const Board board = find_board(render(noisy_camera(noise_mm, hole_share), scene, trial));
    CAPTURE(trial, distance_mm, noise_mm, hole_share);
    CHECK(board.reading_mm == Approx(distance_mm).margin(0.2 + noise_mm / 10));
    CHECK(board.tilt_deg == Approx(tilt_deg).margin(1));
    CHECK(board.fill_rate == Approx(1 - hole_share).margin(0.04));
    CHECK(board.plane_rms_mm == Approx(std::hypot(noise_mm, 0.29)).epsilon(0.15));
    CHECK(std::ranges::min(board.outline, {}, &Pixel::x).x == Approx(320 - 32).margin(9));
    CHECK(std::ranges::max(board.outline, {}, &Pixel::y).y == Approx(180 + 35).margin(11));
  }
}

TEST_CASE("The reading is not pulled by a wall just behind, a hand, glare, heavy noise or coarse steps") {
  const CameraModel camera = noisy_camera(3);
  CHECK(find_board(render(camera, {1500, 0, 210, 15}, 1)).reading_mm == Approx(1500).margin(0.4));

  DepthFrame covered = render(camera, {1500, 10}, 1);
  paint(covered, {250, 100, 65, 200}, 1400);
  CHECK(find_board(covered).reading_mm == Approx(1500).margin(0.3));

  DepthFrame cornered = render(noisy_camera(0), {1520, 0, 1e4}, 1);
  paint(cornered, {315, 175, 64, 64}, 1500);
  CHECK(find_board(cornered).reading_mm == Approx(1500));

  DepthFrame glaring = render(camera, {1500, 10}, 1);
  paint(glaring, {290, 150, 60, 60}, 65535);
  CHECK(find_board(glaring).reading_mm == Approx(1500).margin(0.3));
  CHECK(find_board(glaring).fill_rate == 0);

  // Least squares on inverse depth would be 2 mm short here.
  CHECK(find_board(render(noisy_camera(100), {5000, 0, 3000}, 1)).reading_mm == Approx(5000).margin(1.6));

  CameraModel stepped = noisy_camera(12);
  stepped.unit_mm = 40;
  DepthFrame coarse = render(stepped, {4008, 0, 2000}, 1);
  for (std::uint16_t& count : std::get<Counts>(coarse.pixels)) count *= 40;
  coarse.unit_mm = 1;
  CHECK(find_board(coarse).reading_mm == Approx(4008).margin(2.5));
}

TEST_CASE("A point or a region picks the board, and the reading stays on the axis") {
  DepthFrame frame = render(noisy_camera(0), {1000, 0, 200, 2000}, 1);
  paint(frame, {60, 40, 80, 80}, 1800);
  CHECK(find_board(frame).reading_mm == Approx(1000));
  CHECK(find_board(frame, Pixel{100, 80}).reading_mm == Approx(1800));
  CHECK(find_board(frame, Region{55, 35, 90, 90}).reading_mm == Approx(1800));
  CHECK(find_board(render(noisy_camera(0), {1000, 30}, 1), Pixel{380, 180}).reading_mm == Approx(1000).margin(0.2));
  CHECK_THROWS_WITH(find_board(frame, Region{600, 0, 80, 80}), Contains("outside the 640 x 360 frame"));
}

TEST_CASE("A frame with no board is turned down") {
  CHECK_THROWS_WITH(find_board(render(noisy_camera(1, 1), {}, 1)), Contains("no depth"));
  CHECK_THROWS_AS(find_board({1, 1, Counts{900}, 1}), CaptureRefused);
  DepthFrame leaves = render(noisy_camera(0), {}, 1);
  planner::Random random(1);
  for (std::uint16_t& count : std::get<Counts>(leaves.pixels)) count = 1000 + random.below(500);
  CHECK_THROWS_WITH(find_board(leaves), Contains("No flat board"));
}

TEST_CASE("A capture reports pixel noise, and is turned down for movement, tilt or holes") {
  const CameraModel camera = noisy_camera(4);
  const BoardMeasurement still = measure_frames(camera, [](int) { return Scene{1200, 5}; });
  CHECK(still.pixel_noise_mm.value() == Approx(4).epsilon(0.03));
  CHECK(still.motion_mm < 0.2);
  CHECK(refusal_reason(still).empty());

  planner::Random random(2);
  CHECK(refusal_reason(measure_frames(camera, [&](int) { return Scene{1200 + 5 * random.normal()}; })).empty());
  const BoardMeasurement sliding = measure_frames(camera, [](int frame) { return Scene{1200.0 + frame}; });
  CHECK(sliding.motion_mm == Approx(8).margin(0.2));
  CHECK_THAT(refusal_reason(sliding), Contains("moved by"));
  CHECK_THAT(refusal_reason(measure_frames(camera, [](int) { return Scene{1200, 35}; })), Contains("tilted by 35°"));
  CHECK_THAT(refusal_reason(measure_frames(noisy_camera(4, 0.7), [](int) { return Scene{}; })), Contains("matt board"));
}

TEST_CASE("Real frames of a tilted board are measured to 1 mm and 3 degrees", "[real-data]") {
  const auto folder = test::real_data("frames/truedepth");
  std::istringstream table(test::read_file(folder / "expected.csv"));
  std::string name;
  std::getline(table, name);
  int frames = 0;
  char comma = 0;
  for (double reading_mm = 0, tilt_deg = 0;
       std::getline(table >> std::ws, name, ',') >> reading_mm >> comma >> tilt_deg; ++frames) {
    DepthFrame frame = load_depth_image(folder / name, 0.1).frame;
    frame.intrinsics = {436.4965, 436.4965, 321.608, 239.478};
    const Board board = find_board(frame);
    CAPTURE(name);
    CHECK(board.reading_mm == Approx(reading_mm).margin(1));
    CHECK(board.tilt_deg == Approx(tilt_deg).margin(3));
  }
  CHECK(frames == 11);
}

}  // namespace
}  // namespace leadline::sensors
