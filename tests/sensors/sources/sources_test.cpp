#include <atomic>
#include <thread>

#include <catch2/catch.hpp>

#include "sensors/board/board.hpp"
#include "sensors/files/depth_image.hpp"
#include "sensors/sources/camera_thread.hpp"
#include "sensors/sources/kinds.hpp"
#include "tests/support/files.hpp"

namespace leadline::sensors {
namespace {

using Catch::Contains;

DepthFrame board_at(double distance_mm) { return render({.width = 80, .height = 60}, {distance_mm}, 1); }
std::string png_at(double distance_mm) { return encode_depth_image(board_at(distance_mm), ImageFormat::kPng); }

std::vector<long> readings_of(const Footage& footage) {
  std::vector<long> readings(footage.frames.size());
  std::ranges::transform(footage.frames, readings.begin(),
                         [](auto& frame) { return std::lround(find_board(frame).reading_mm); });
  return readings;
}

/// What a test does to a camera. Shared, since a hung camera's thread outlives its owner.
struct Cable {
  std::atomic<bool> plugged = true;
  std::atomic<bool> read_hangs = false;
  std::atomic<bool> stop_hangs = false;
  std::atomic<int> queued = 0;  ///< Frames from before the board was moved.
};

class FlakyStream : public DepthStream {
 public:
  explicit FlakyStream(std::shared_ptr<Cable> cable) : cable_(std::move(cable)) {}
  ~FlakyStream() override { cable_->stop_hangs.wait(true); }

  CameraIdentity identity() const override { return {}; }

  std::optional<DepthFrame> read() override {
    cable_->read_hangs.wait(true);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (!cable_->plugged) throw CameraUnavailable("It is unplugged.");
    return board_at(cable_->queued-- > 0 ? 500 : 1000);
  }

 private:
  std::shared_ptr<Cable> cable_;
};

void release(std::atomic<bool>& hangs) {
  hangs = false;
  hangs.notify_all();
}

TEST_CASE("Frames that were queued before a capture are not part of it") {
  const auto cable = std::make_shared<Cable>();
  const auto source = live_source(std::make_unique<FlakyStream>(cable), {});
  for (int frame = 0; frame < 40; ++frame) source->watch();
  cable->queued = 4;
  CHECK(readings_of(source->take({.frames = 2}, [] {})) == std::vector<long>{1000, 1000});
}

TEST_CASE("A camera that is unplugged, or whose SDK hangs, holds nobody up and is used again when it returns") {
  const auto cable = std::make_shared<Cable>();
  std::optional<CameraThread> camera;
  camera.emplace([cable] { return live_source(std::make_unique<FlakyStream>(cable), {}); }, Seconds(0.25));
  const auto works_again = [&] {
    while (!camera->view().working) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return camera->take({.frames = 2}).frames.size() == 2;
  };
  REQUIRE(works_again());

  cable->plugged = false;
  CHECK_THROWS_WITH(camera->take({}), "It is unplugged.");
  CHECK(camera->view().trouble == "It is unplugged.");
  cable->plugged = true;
  REQUIRE(works_again());

  cable->read_hangs = true;
  CHECK_THROWS_WITH(camera->take({}), Contains("does not answer"));
  CHECK_FALSE(camera->view().working);
  release(cable->read_hangs);
  REQUIRE(works_again());

  cable->stop_hangs = true;
  camera.reset();
  CHECK(cable.use_count() > 1);  // The stream is still stuck in its destructor.
  release(cable->stop_hangs);
}

TEST_CASE("A watched folder gives only whole files that came for this placement") {
  const test::TempFolder folder;
  folder.write("yesterday.png", png_at(500));
  const auto source = open_source({.source = "folder", .path = folder.path(), .unit_mm = 1, .file_wait = Seconds(0)});
  folder.write("too-early.png", png_at(600));
  CHECK_THROWS_WITH(source->take({.not_before = std::chrono::steady_clock::now() + std::chrono::hours(1)}, [] {}),
                    Contains("No new depth file"));

  const Order order{.not_before = std::chrono::steady_clock::now()};
  folder.write("notes.txt", "not a frame");
  folder.write("._a.PNG", "what macOS leaves on a share");
  folder.write("a.PNG", png_at(900).substr(0, 50));
  bool whole = false;
  const Pulse finish_writing = [&] {
    if (!std::exchange(whole, true)) folder.write("a.PNG", png_at(900));
  };
  CHECK(readings_of(source->take(order, finish_writing)) == std::vector<long>{900});

  folder.write("a.PNG", png_at(1100));
  CHECK(readings_of(source->take(order, [] {})) == std::vector<long>{1100});
  std::filesystem::remove_all(folder.path());
  CHECK_THROWS_AS(source->take(order, [] {}), CameraUnavailable);
}

TEST_CASE("A replayed folder answers with the nearest placement not yet used") {
  const test::TempFolder folder;
  std::filesystem::create_directory(folder / "1,5 m");
  folder.write("1,5 m/0.png", png_at(1510));
  folder.write("1,5 m/1.png", png_at(1511));
  folder.write("d435_800mm_001.png", png_at(805));
  folder.write("d435_800mm_002.png", png_at(806));
  folder.write("d435_210CM.png", png_at(2120));
  const SourceOptions options{.source = "folder", .path = folder.path(), .unit_mm = 1, .replay = true};
  const auto source = open_source(options);
  Order order{.distance_mm = 1400};
  for (const auto& [true_mm, readings] :
       {std::pair(1500, std::vector<long>{1510, 1511}), {800, {805, 806}}, {2100, {2120}}}) {
    const Footage footage = source->take(order, [] {});
    CHECK(footage.true_mm == true_mm);
    CHECK(readings_of(footage) == readings);
    order.used_rows.insert(footage.row.value());
  }
  CHECK(source->take(order, [] {}).frames.empty());

  folder.write("1500.png", png_at(1500));
  CHECK_THROWS_WITH(open_source(options), Contains("1500.png does not say its true distance"));
}

}  // namespace
}  // namespace leadline::sensors
