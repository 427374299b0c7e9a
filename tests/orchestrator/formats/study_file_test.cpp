#include "orchestrator/formats/study_file.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "orchestrator/api/json.hpp"

namespace leadline {
namespace {

Json changes_of(const std::vector<std::string>& assignments, const char* study = "{}") {
  return Json::parse(read_study_changes(assignments, {study}).json);
}

TEST_CASE("An amendment's values are TOML, or else text") {
  CHECK(changes_of({"stop.max_samples = 40\r", "stop.tolerance_mm=", "stop.closing_repeat=true"}) ==
        Json::parse(R"({"stop": {"max_samples": 40, "tolerance_mm": null, "closing_repeat": true}})"));
  CHECK(
      changes_of({"schedule.time_zone=Europe/Oslo", "schedule.end=2027-03-01", "schedule.windows=[{from='22:00'}]"}) ==
      Json::parse(
          R"({"schedule": {"time_zone": "Europe/Oslo", "end": "2027-03-01", "windows": [{"from": "22:00"}]}})"));
  for (const std::string text : {"00123", "a=b", "arm #2", "2 # arms", "nan", "1,5"}) {
    CHECK(changes_of({"camera.type=" + text})["camera"]["type"] == text);
  }
  CHECK(changes_of({"pool.ranges.'a.b'=[0, 1]"})["pool"]["ranges"].contains("a.b"));

  CHECK_THROWS_WITH(changes_of({"labels.classes=[fail,success]"}), Catch::Contains("needs quotes"));
  CHECK_THROWS_WITH(changes_of({"stop=1", "stop.checks=2"}), Catch::Contains("set it once"));
  for (const char* bad : {"stop.max_samples", "=4", "stop..checks=1", "[stop]=1", "# x=1"}) {
    CHECK_THROWS_AS(changes_of({bad}), std::invalid_argument);
  }
}

TEST_CASE("An amendment's paths start from the working folder, and a robot keeps the folder that it has") {
  const std::filesystem::path here = std::filesystem::current_path();
  CHECK(changes_of({"camera.path=frames"})["camera"]["path"] == (here / "frames").string());
  CHECK(changes_of({"robot.command=['./go']"})["robot"]["folder"] == here.string() + "/");
  CHECK_FALSE(changes_of({"robot.command=['./go']"}, R"({"robot": {"folder": "/cell"}})")["robot"].contains("folder"));
  CHECK(changes_of({"robot="}) == Json{{"robot", nullptr}});
}

}  // namespace
}  // namespace leadline
