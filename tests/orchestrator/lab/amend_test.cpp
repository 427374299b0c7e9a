#include <catch2/catch.hpp>

#include "tests/orchestrator/test_lab.hpp"

namespace leadline::test {
namespace {

void capture_until_finished(TestLab& lab) {
  for (int placed = 0; lab.status()["state"] == "active"; ++placed) {
    REQUIRE(placed < 100);
    lab.post("capture", {{"request", lab.ask()["id"]}});
  }
}

void label_until_finished(TestLab& lab) {
  while (lab.status()["state"] == "active") {
    const Json request = lab.ask();
    lab.post("tell", {{"request", request["id"]}, {"label", request["features"]["x"] < 50 ? "fail" : "success"}});
  }
}

}  // namespace

TEST_CASE("An inconclusive calibration goes on to a pass once it is amended, and its picks replay") {
  TestLab lab(calibration_study(R"({"planner": {"model": "auto"}, "camera": {"source": "simulated", "render": false},
                                    "stop": {"tolerance_mm": 12, "max_samples": 5}})"));
  capture_until_finished(lab);
  REQUIRE(lab.status()["verdict"] == "inconclusive");

  const Json amended = lab.post("amend", {{"stop", {{"max_samples", 60}}}, {"by", "lead"}, {"reason", "more time"}});
  CHECK((amended["state"] == "active" && amended["max_samples"] == 60 && !amended.contains("verdict")));
  CHECK(amended["original_study"]["stop"]["max_samples"] == 5);
  lab.post("amend", {{"range", {{"max_mm", 2500}}}});
  lab.restart();
  capture_until_finished(lab);

  const Json details = lab.details();
  CHECK((details["verdict"] == "pass" && details["max_mm"] == 2500));
  CHECK(details["amendments"][0]["by"] == "lead");
  CHECK(details["amendments"][0]["changes"] == Json::parse(R"({"stop": {"max_samples": 60}})"));
  CHECK(lab.lab->get("studies")["studies"][0]["max_samples"] == 60);
  CHECK(lab.lab->get("studies/s/replay") == Json{{"picks", details["samples"]}});
}

TEST_CASE("A spent campaign takes a larger budget, a new class, overlap and a schedule") {
  TestLab lab(labeling_study(R"({"stop": {"max_samples": 25}})"));
  lab.send_table("items", line_pool(100));
  label_until_finished(lab);
  lab.post("amend",
           Json::parse(R"({"stop": {"max_samples": 30}, "labels": {"classes": ["fail", "success", "slip"]}})"));
  lab.post("tell", {{"request", lab.ask()["id"]}, {"label", "slip"}});
  CHECK(lab.post("predict", {{"features", {{5}}}})["probabilities"][0].size() == 3);
  CHECK(lab.details()["class_counts"][2] == 1);

  lab.post("amend", {{"requests", {{"overlap", 2}}}});
  CHECK(lab.ask({{"by", "second"}})["purpose"] == "overlap");
  lab.post("amend",
           Json::parse(R"({"schedule": {"time_zone": "UTC", "windows": [{"from": "20:00", "to": "21:00"}]}})"));
  CHECK(lab.post("ask")["reason"] == "window_closed");
  CHECK(lab.lab->scheduled() == std::vector<std::string>{"s"});
  lab.post("amend", {{"schedule", nullptr}});
  CHECK(lab.post("ask")["requests"].size() == 1);
  CHECK_FALSE(lab.lab->get("studies/s/replay").contains("difference"));
  CHECK(lab.post("amend", {{"stop", {{"max_samples", 10}}}})["state"] == "finished");
}

TEST_CASE(
    "An amendment that would falsify samples, or makes no sense, is refused with the reason and changes nothing") {
  const auto [is_labeling, changes, status, reason] = GENERATE(table<bool, const char*, int, const char*>({
      {false, R"({"camera": {"origin_offset_mm": 40}})", 409, "measured from that point"},
      {false, R"({"camera": {"serial": "2"}})", 409, "that camera"},
      {false, R"({"camera": null})", 409, "cannot be amended"},
      {false, R"({"name": "other"})", 409, "`name`"},
      {false, R"({"stop": {"max_smaples": 3}})", 400, "`max_samples`?"},
      {false, R"({"range": {"max_mm": 100}})", 400, "range.max_mm"},
      {true, R"({"labels": {"classes": ["success", "fail"]}})", 409, "only gain classes"},
      {true, R"({"labels": {"classes": ["fail", "won"]}})", 409, "only gain classes"},
      {true, R"({"pool": {"columns": {"id": "x"}}})", 409, "import a table"},
  }));
  TestLab lab(is_labeling ? labeling_study() : calibration_study(R"({"camera": {"serial": "1"}})"));
  if (is_labeling) lab.send_table("items", "id,x,label\na,1,fail\n");
  if (!is_labeling) lab.post("tell", {{"true_mm", 900}, {"reading_mm", 905}});
  const Json before = lab.details();
  const Json body = Json::parse(changes);
  CHECK(status_of([&] { lab.post("amend", body); }) == status);
  CHECK_THROWS_WITH(lab.post("amend", body), Catch::Contains(reason));
  lab.post("amend", Json::object());
  CHECK(lab.details() == before);
}

}  // namespace leadline::test
