// A script with a bug, and the token of one labeler or robot.
#include <catch2/catch.hpp>

#include "tests/orchestrator/test_lab.hpp"

namespace leadline::test {
namespace {

const Caller kBuggy{"buggy", Role::kLabeler};
const Caller kBuggyArm{"buggy", Role::kRobot};
const Caller kCareful{"careful", Role::kLabeler};

/// Items i0 to i199, of which the first 20 come with the label "fail".
void import_half_known_pool(TestLab& lab) {
  std::string table = "id,x,label\n";
  for (int item = 0; item < 200; ++item) table += fmt::format("i{0},{0},{1}\n", item, item < 20 ? "fail" : "");
  lab.send_table("items", table);
}

}  // namespace

TEST_CASE("A token holds only its share of a budget, and nothing once it is revoked") {
  TestLab lab(labeling_study(R"({"stop": {"max_samples": 100}})"));
  lab.send_table("items", line_pool(30'000));
  lab.lab->post("tokens", {{"name", "buggy"}});
  for (int asks = 0; asks < 25; ++asks) lab.post("ask", {{"count", 1000}}, kBuggy);
  CHECK(lab.status()["open_requests"] == 25);
  CHECK_THAT(lab.post("ask", {}, kBuggy)["message"], Catch::Contains("your share"));
  CHECK(lab.post("ask", {{"count", 5}}, kCareful)["requests"].size() == 5);

  lab.restart();
  lab.lab->post("revoke", {{"name", "buggy"}});
  CHECK(lab.status()["open_requests"] == 5);
  CHECK(status_of([&] { lab.post("ask", {}, kBuggy); }) == 401);
}

TEST_CASE("Labels that a token volunteers neither finish a study nor outvote anyone") {
  TestLab lab(labeling_study(R"({"stop": {"max_samples": 100}})"));
  import_half_known_pool(lab);
  const bool keyed = GENERATE(false, true);
  for (int again = 0; again < 150; ++again) {
    lab.post("tell", {{"item", "i50"}, {"label", "success"}, {"key", keyed ? std::to_string(again) : ""}}, kBuggy);
  }
  CHECK(lab.status()["samples"] == 21);
  for (int item = 0; item < 150; ++item) {
    lab.post("tell", {{"item", fmt::format("i{}", item)}, {"label", "success"}}, kBuggy);
    if (item >= 20) continue;
    CHECK_FALSE(lab.post("undo", {{"retake", true}}, kBuggy).contains("requests"));
    lab.post("tell", {{"item", fmt::format("i{}", item)}, {"label", "success"}}, kBuggy);
  }
  const Json details = lab.details();
  CHECK(details["state"] == "active");
  CHECK(details["tied_items"] == 0);
  CHECK(details["class_counts"] == Json{20, 130});
}

TEST_CASE("A token's faults stop that robot alone, and need a request") {
  TestLab lab(labeling_study());
  lab.send_table("items", line_pool(20));
  for (const char* outcome : {"fault", "unreachable", "unknown", "skipped"}) {
    CHECK(status_of([&] { lab.post("tell", {{"item", "i1"}, {"outcome", outcome}}, kBuggyArm); }) == 403);
  }
  for (int faults = 0; faults < 3; ++faults) {
    lab.post("tell", {{"request", lab.ask({}, kBuggyArm)["id"]}, {"outcome", "fault"}}, kBuggyArm);
  }
  lab.restart();
  CHECK(lab.post("ask", {}, kBuggyArm)["reason"] == "robot_waiting");
  CHECK(lab.post("ask", {}, kCareful)["requests"].size() == 1);
  CHECK(lab.status()["waiting_robots"][0]["name"] == "buggy");
  lab.post("resume");
  CHECK(lab.post("ask", {}, kBuggyArm)["requests"].size() == 1);
}

TEST_CASE("A token that can reach nothing sets little of the pool aside for others") {
  TestLab lab(labeling_study());
  lab.send_table("items", line_pool(50));
  for (int item = 0; item < 50; ++item) {
    lab.post("tell", {{"request", lab.ask({}, kBuggyArm)["id"]}, {"outcome", "unreachable"}}, kBuggyArm);
  }
  CHECK(lab.post("ask", {}, kBuggyArm)["reason"] == "no_items");
  CHECK(lab.post("ask", {{"count", 50}})["requests"].size() == 45);
}

TEST_CASE("One command takes back all that a token did") {
  TestLab lab(labeling_study());
  import_half_known_pool(lab);
  lab.lab->post("tokens", {{"name", "buggy"}, {"role", "robot"}});
  const Json rows = {{"features", {{10}, {120}, {190}}}};
  const Json before = lab.details();
  const Json predicted = lab.post("predict", rows);

  int queued = 0;
  while (status_of([&] { lab.post("queue", {{"features", {1000 + queued}}}, kBuggyArm); }) == 200) ++queued;
  CHECK(queued == 200);
  lab.post("tell", {{"features", {1e9}}, {"label", "success"}}, kBuggyArm);
  lab.post("tell", {{"request", lab.ask({}, kBuggyArm)["id"]}, {"label", "success"}}, kBuggyArm);
  lab.post("tell", {{"request", lab.ask({}, kBuggyArm)["id"]}, {"outcome", "unreachable"}}, kBuggyArm);
  lab.post("ask", {{"count", 9}}, kBuggyArm);

  if (GENERATE(false, true)) {
    lab.post("withdraw", {{"labeler", "buggy"}});
  } else {
    CHECK(lab.lab->post("revoke", {{"name", "buggy"}, {"withdraw", true}})["withdrawn"] == 3);
  }
  lab.restart();
  const Json after = lab.details();
  for (const char* key : {"samples", "items", "labelled_items", "open_requests", "outcomes"})
    CHECK(after[key] == before[key]);
  CHECK(lab.post("predict", rows) == predicted);
  CHECK(lab.post("ask", {{"count", 500}})["requests"].size() == 180);
}

TEST_CASE("A token cannot change a finished calibration, but its answer to an open request is kept") {
  TestLab lab(calibration_study());
  const Json placement = {{"true_mm", 900}, {"reading_mm", 905}};
  lab.post("tell", placement, kBuggy);
  Json late = placement;
  late["request"] = lab.ask({}, kBuggy)["id"];
  lab.post("finish");
  CHECK(status_of([&] { lab.post("tell", placement, kBuggy); }) == 409);
  CHECK(status_of([&] { lab.post("undo", {}, kBuggy); }) == 409);
  CHECK(lab.post("tell", late, kBuggy) == lab.post("tell", late, kBuggy));
  CHECK(lab.status()["samples"] == 2);
}

TEST_CASE("A token's events say nothing of what others did") {
  TestLab lab(labeling_study());
  lab.send_table("items", line_pool(20));
  std::vector<api::Event> seen;
  const auto listening = lab.lab->listen(kBuggy, [&](const api::Event& event) { seen.push_back(event); });
  lab.post("tell", {{"request", lab.ask({}, kCareful)["id"]}, {"label", "fail"}}, kCareful);
  lab.post("withdraw", {{"labeler", "careful"}, {"reason", "private"}});
  lab.ask({}, kBuggy);
  REQUIRE(seen.size() == 3);
  CHECK((seen[1].type == api::EventType::kSample && seen[1].by.empty() && !seen[1].sample));
  CHECK((seen[2].by == "buggy" && seen[2].request == 2));
}

TEST_CASE("A call that implies too much work is refused at once") {
  Json study = labeling_study(R"({"planner": {"model": "auto"}})");
  study["labels"]["classes"] = Json::array();
  for (int index = 0; index < 256; ++index) study["labels"]["classes"].push_back(fmt::format("c{}", index));
  TestLab lab(study);
  lab.send_table("items", line_pool(20));
  const api::Predict many{.features = std::vector<api::FeatureRow>(1'000'000, std::vector<double>{1})};
  CHECK(status_of([&] { lab.lab->call("s", many, kBuggy); }) == 413);
  CHECK(lab.post("predict", {{"features", {{1}}}}, kBuggy)["verdict"].size() == 1);
}

}  // namespace leadline::test
