// What a calibration's status and correction file say of its verdict, through a real lab.
#include <algorithm>
#include <functional>

#include <catch2/catch.hpp>

#include "planner/numeric/random.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline {
namespace {

using Catch::Contains;

/// The reading at a true distance, after this many placements.
using ReadingAt = std::function<double(double, int)>;

double sound_reading(double mm, int /*placed*/) { return mm + 2 + 2e-6 * mm * mm; }

Json toleranced_study(const char* changes = "{}") {
  Json study = test::calibration_study(R"({"planner": null, "stop": {"tolerance_mm": 5, "max_samples": 40}})");
  study.merge_patch(Json::parse(changes));
  return study;
}

/// Answers every request, giving up all beyond `reach_mm`. Returns the last status.
Json answer_to_the_end(test::TestLab& bench, const ReadingAt& reading_at, double reach_mm = 1e9) {
  planner::Random random(3);
  for (int placed = 0; bench.status()["state"] != "finished"; ++placed) {
    REQUIRE(placed < 50);
    const Json request = bench.ask();
    const double mm = request["distance_mm"];
    if (mm > reach_mm) {
      bench.post("tell", {{"request", request["id"]}, {"outcome", "unreachable"}, {"farther", true}});
    } else {
      const double reading_mm = reading_at(mm, placed) + 0.7 * random.normal();
      bench.post("tell", {{"request", request["id"]}, {"true_mm", mm}, {"reading_mm", reading_mm}});
    }
  }
  return bench.status();
}

}  // namespace

TEST_CASE("A pass says what it covers and how surely, in the status and in the correction file") {
  test::TestLab bench(toleranced_study(R"({"range": {"unreachable_mm": [[1200, 1500]]}})"));
  const Json status = answer_to_the_end(bench, sound_reading);
  CHECK(status["verdict"] == "pass");
  CHECK(!status.contains("verdict_reason"));
  CHECK(status["covers"]["distances_mm"] == Json::parse("[[300, 1200], [1500, 3000]]"));
  CHECK(status["covers"]["confidence"] >= 0.95);
  CHECK_THAT(status["covers"]["summary"], Contains("within 5 mm from 300 to 1200 mm and from 1500 to 3000 mm"));
  CHECK(Json::parse(bench.exported("correction"))["covers"] == status["covers"]);
}

TEST_CASE("A range that was not reached is no pass until it is amended") {
  test::TestLab bench(toleranced_study());
  const Json status = answer_to_the_end(bench, sound_reading, 2200);
  CHECK(status["verdict"] == "inconclusive");
  CHECK_THAT(status["verdict_reason"], Contains("to 3000 mm: measure there too, or amend the range"));
  const double farthest_mm = status["covers"]["distances_mm"][0][1];
  CHECK(farthest_mm == Approx(2140).margin(60));

  const Json amended = bench.post("amend", {{"range", {{"max_mm", farthest_mm}}}});
  CHECK(amended["verdict"] == "pass");
  CHECK(amended["samples"] == status["samples"]);
}

TEST_CASE("A spent budget says what would settle it, and a larger one does") {
  test::TestLab bench(toleranced_study(R"({"stop": {"tolerance_mm": 2, "max_samples": 10}})"));
  const Json status = answer_to_the_end(bench, sound_reading);
  CHECK(status["verdict"] == "inconclusive");
  CHECK_THAT(status["verdict_reason"], Contains("amend stop.max_samples"));
  CHECK(status["covers"]["distances_mm"].empty());
  bench.post("amend", {{"stop", {{"max_samples", 50}}}});
  CHECK(answer_to_the_end(bench, sound_reading)["verdict"] == "pass");
}

TEST_CASE("A camera that reads only the wall fails with that cause, and exports no correction") {
  test::TestLab bench(toleranced_study());
  const Json status = answer_to_the_end(bench, [](double, int) { return 3400.0; });
  CHECK(status["verdict"] == "fail");
  CHECK(status["samples"] <= 6);
  CHECK_THAT(status["verdict_reason"], Contains("do not follow the distance"));
  CHECK_THROWS_WITH(bench.exported("correction"), Contains("do not follow the distance"));
  CHECK_THAT(bench.lab->send("GET", "studies/s/report").bytes, Contains("do not follow the distance"));
}

TEST_CASE("A camera that warms up while it is measured is no pass, and its drift is named") {
  test::TestLab bench(toleranced_study());
  const Json status = answer_to_the_end(
      bench, [](double mm, int placed) { return sound_reading(mm, 0) + 10 * std::min(placed / 15.0, 1.0); });
  CHECK(status["verdict"] == "inconclusive");
  CHECK(status["drifted"] == true);
  CHECK_THAT(status["verdict_reason"], Contains("drifted by +"));
}

}  // namespace leadline
