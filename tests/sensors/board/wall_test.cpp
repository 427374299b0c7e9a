// The board's reading, by Monte Carlo on scenes with a stereo camera's blotchy noise.
#include <cmath>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "sensors/board/board_meter.hpp"
#include "tests/support/claims.hpp"
#include "tests/support/scenes.hpp"

namespace leadline::sensors {
namespace {

struct SceneOutcome {
  double error_mm = 0;
  std::string refusal;
};

SceneOutcome capture_scene(test::StereoScene scene, int frames, planner::Random& random, double travel_mm = 0) {
  const double true_mm = scene.distance_mm;
  BoardMeter meter;
  for (int frame = 0; frame < frames; ++frame) {
    meter.add(scene.render(random.bits()));
    if (frames > 1) scene.distance_mm += travel_mm / (frames - 1);
  }
  try {
    const BoardMeasurement measured = meter.result();
    return {measured.board.reading_mm - true_mm, refusal_reason(measured)};
  } catch (const CaptureRefused& refusal) {
    return {.refusal = refusal.what()};
  }
}

/// A board at 1 to 5 m, whose width is this share of the image's. Noise grows with the square of the distance.
test::StereoScene random_scene(planner::Random& random, double width_share) {
  test::StereoScene scene{.distance_mm = random.uniform(1000, 5000), .board_width = 640 * width_share};
  scene.board_height = scene.board_width * random.uniform(0.65, 1);
  scene.off_axis = scene.board_width * random.uniform(-0.2, 0.2);
  scene.turn_deg = random.chance(0.3) ? random.uniform(0, 90) : 0;
  scene.tilt_deg = random.uniform(-5, 5);
  scene.noise_mm = std::pow(scene.distance_mm / 1000, 2) * random.uniform(1, 3);
  scene.blotch = random.uniform(1, 6);
  scene.step_mm = std::max(1.0, scene.noise_mm * random.uniform(0, 0.5));
  return scene;
}

/// What noise alone may do to the reading of the smallest board.
bool within_noise(const SceneOutcome& outcome, const test::StereoScene& scene) {
  return std::abs(outcome.error_mm) < 0.001 * scene.distance_mm + 0.3 * scene.noise_mm;
}

TEST_CASE("Before a wall, a board of any size is read or its capture is turned down", "[board]") {
  planner::Random random(11);
  const int runs = 60 * test::claim_runs();
  int wrong = 0, refused = 0;
  for (int run = 0; run < runs; ++run) {
    test::StereoScene scene = random_scene(random, 0.03 * std::pow(10, random.uniform()));
    scene.gap_mm = scene.noise_mm * std::pow(20, random.uniform());
    const SceneOutcome outcome = capture_scene(scene, 8, random);
    refused += outcome.refusal.empty() ? 0 : 1;
    wrong += outcome.refusal.empty() && !within_noise(outcome, scene) ? 1 : 0;
  }
  fmt::print("board, any size, gap of 1 to 20 noise: {} wrong and {} turned down of {}\n", wrong, refused, runs);
  CHECK(wrong <= runs / 50);
  CHECK(refused < runs / 2);
}

TEST_CASE("A board a tenth of the image wide is read from one frame, with a wall three times the noise behind it",
          "[board]") {
  planner::Random random(12);
  const int runs = 60 * test::claim_runs();
  int read = 0;
  for (int run = 0; run < runs; ++run) {
    test::StereoScene scene = random_scene(random, 0.1);
    scene.gap_mm = 3 * scene.noise_mm;
    const SceneOutcome outcome = capture_scene(scene, 1, random);
    read += outcome.refusal.empty() && std::abs(outcome.error_mm) < scene.gap_mm / 5 ? 1 : 0;
  }
  fmt::print("board, one frame, gap of 3 noise: {} read of {}\n", read, runs);
  CHECK(read >= 0.95 * runs);
}

TEST_CASE("A bare wall is not taken for a board before a wall, whatever the camera's own pattern", "[board]") {
  planner::Random random(13);
  const int runs = 40 * test::claim_runs();
  int read = 0;
  for (int run = 0; run < runs; ++run) {
    test::StereoScene scene = random_scene(random, 2);
    scene.pattern_mm = scene.noise_mm * random.uniform(0, 0.5);
    scene.pattern_seed = random.bits();
    scene.bulge_mm = scene.noise_mm * random.uniform(-0.5, 0.5);
    const SceneOutcome outcome = capture_scene(scene, 8, random);
    read += outcome.refusal.empty() && within_noise(outcome, scene) ? 1 : 0;
  }
  fmt::print("bare wall: {} read of {}\n", read, runs);
  CHECK(read >= 0.97 * runs);
}

TEST_CASE("A far, noisy board is still when it is still, and has moved when it has moved", "[board]") {
  planner::Random random(14);
  const int runs = 40 * test::claim_runs();
  int still = 0, caught = 0;
  for (int run = 0; run < runs; ++run) {
    const test::StereoScene scene{
        .distance_mm = 3500, .board_width = 56, .board_height = 38, .gap_mm = 1000, .noise_mm = 36};
    const int frames = std::array{2, 3, 4, 15}[run % 4];
    still += capture_scene(scene, frames, random).refusal.empty() ? 1 : 0;
    caught += capture_scene(scene, frames, random, 120).refusal.starts_with("The reading moved") ? 1 : 0;
  }
  fmt::print("motion: {} still boards taken and {} moving ones caught, of {} each\n", still, caught, runs);
  CHECK(still >= 0.97 * runs);
  CHECK(caught >= 0.97 * runs);
}

TEST_CASE("The operator is told of a board that is too small, or too close to a wall", "[board]") {
  planner::Random random(15);
  CHECK_THAT(capture_scene({.board_width = 16, .board_height = 16, .gap_mm = 800}, 1, random).refusal,
             Catch::Contains("too small"));
  CHECK_THAT(capture_scene({.gap_mm = 15}, 15, random).refusal, Catch::Contains("stand the board farther"));
}

TEST_CASE("Meters that are joined give what one meter gives", "[board]") {
  BoardMeter one, joined;
  for (int frame = 0; frame < 15; ++frame) {
    const DepthFrame image = test::StereoScene{.gap_mm = 15}.render(frame);
    BoardMeter single;
    single.add(image);
    joined.add(single);
    one.add(image);
  }
  CHECK(joined.result().readings_mm == one.result().readings_mm);
  CHECK(joined.result().pixel_noise_mm.value() == Approx(30).epsilon(0.05));
  CHECK(joined.result().pixel_noise_mm.value() == Approx(one.result().pixel_noise_mm.value()));
  CHECK(joined.result().wall_pull_mm == Approx(one.result().wall_pull_mm));
}

}  // namespace
}  // namespace leadline::sensors
