#include <catch2/catch.hpp>

#include "planner/numeric/random.hpp"
#include "sensors/correction/correction_file.hpp"
#include "tests/orchestrator/test_lab.hpp"
#include "tests/realsense/software_camera.hpp"
#include "tests/support/files.hpp"
#include "tests/support/frames.hpp"

namespace leadline {
namespace {

constexpr int kFramesPerPlacement = 4;

/// Records a camera that sees the board at each distance in turn.
void record_bag(const std::filesystem::path& bag, const std::string& serial, const std::vector<double>& distances_mm) {
  test::SoftwareCamera camera(test::bent_camera(0.1), serial);
  const rs2::recorder recorder(bag, camera.device);
  const rs2::sensor sensor = recorder.query_sensors().front();
  sensor.open(camera.profile);
  sensor.start([](const rs2::frame&) {});
  for (const double distance_mm : distances_mm) {
    for (int frame = 0; frame < kFramesPerPlacement; ++frame) camera.show(distance_mm);
  }
  sensor.stop();
  sensor.close();
}

TEST_CASE("A whole calibration runs through librealsense, and corrects fresh frames") {
  const test::TempFolder folder;
  const std::filesystem::path bag = folder / "bench.bag";
  test::Scripted<Lab> lab(LabOptions{});
  lab.post("studies", {{"name", "cam"},
                       {"kind", "calibration"},
                       {"range", {{"min_mm", 500}, {"max_mm", 2500}}},
                       {"camera", {{"source", "realsense"}, {"path", bag}, {"frames", kFramesPerPlacement}}},
                       {"stop", {{"max_samples", 10}}}});
  planner::Random tape(5);
  std::vector<double> placed_mm;
  while (lab.get("studies/cam")["state"] == "active") {
    const Json request = lab.post("studies/cam/ask")["requests"].at(0);
    const Json capture = {{"request", request["id"]}, {"true_mm", request["distance_mm"]}};
    placed_mm.push_back(request["distance_mm"].get<double>() + 0.5 * tape.normal());
    if (placed_mm.size() == 3) {
      record_bag(bag, "9999", placed_mm);
      CHECK_THROWS_WITH(lab.post("studies/cam/capture", capture), Catch::Contains("serial number 0123"));
    }
    record_bag(bag, "0123", placed_mm);
    const double expected_mm = placed_mm.back() + test::bent_camera(0.1).error_mm(placed_mm.back());
    REQUIRE(lab.post("studies/cam/capture", capture)["reading_mm"].get<double>() == Approx(expected_mm).margin(0.6));
  }
  const Json last = lab.get("studies/cam/samples")["samples"].at(0);
  CHECK(last["readings"] == kFramesPerPlacement);
  CHECK(last["camera"] == "0123");

  const auto correction =
      sensors::parse_correction(lab.send("GET", "studies/cam/export", {{"format", "correction"}}).bytes);
  CHECK(correction.camera == sensors::CameraIdentity{"realsense", "D405", "0123", "5.15.1", "", 160, 120, 0.1});
  const test::FreshFrames fresh(test::bent_camera(0.1), correction);
  CHECK(fresh.worst_bias_mm < 1.5);
  CHECK(fresh.worst_bias_sds < 2);
  CHECK(fresh.pixel_rms_sds == Approx(0.9).margin(0.2));
}

}  // namespace
}  // namespace leadline
