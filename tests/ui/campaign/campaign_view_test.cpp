#include <catch2/catch.hpp>

#include "tests/ui/support/labeler.hpp"

namespace leadline::ui {

TEST_CASE("A spent campaign is amended in the window, and only what was typed changes") {
  const Json schedule = Json::parse(R"({"time_zone": "Europe/Berlin", "start": "2020-01-01",
      "windows": [{"who": "robots", "days": "Friday-mon", "from": "22:00", "to": "24:00", "budget": 7}]})");
  const Json command = {"./grasp it.py", "--say=\"hi\""};
  test::Labeler desk(Json{{"stop", {{"max_samples", test::Labeler::kKnownLabels + 1}}},
                          {"requests", {{"overlap", 2}}},
                          {"schedule", schedule},
                          {"robot", {{"name", "arm"}}}});
  desk.open({Page::kStudy, "grasps"});
  desk.wait_for("holds");
  desk.item();
  desk.press(Qt::Key_1);
  desk.wait_for_samples("grasps", test::Labeler::kKnownLabels + 1);
  desk.press(Qt::Key_W);
  desk.wait_for("press A");

  desk.press(Qt::Key_A);
  desk.wait_for("Labels at most");
  desk.type("50");
  desk.fill("Target accuracy", "99,5");
  desk.fill("Add classes", "unsure");
  desk.press(Qt::Key_Return);
  desk.wait_for("State\nActive\nLabels\n17 of 50");
  const auto last_changes = [&] { return desk.call("studies/grasps/details")["amendments"].back()["changes"]; };
  CHECK(last_changes() == Json{{"stop", {{"max_samples", 50}, {"accuracy", 0.995}}},
                               {"labels", {{"classes", {"slips", "holds", "unsure"}}}}});

  desk.press(Qt::Key_A);
  desk.wait_for("Earlier amendments");
  desk.press(Qt::Key_I, Qt::AltModifier);
  desk.type("1");
  desk.fill("Command", R"("./grasp it.py" --say="""hi""")");
  desk.fill("Start", "2100-01-01");
  desk.press(Qt::Key_N, Qt::ControlModifier);
  desk.fill("Reason", "a robot has come");
  desk.press(Qt::Key_Return);
  desk.wait_for("Label items");
  const Json study = desk.call("studies/grasps")["study"];
  CHECK(study["requests"]["overlap"] == 1);
  CHECK(study["robot"] == Json{{"name", "arm"}, {"command", command}});
  CHECK(study["schedule"]["time_zone"] == "Europe/Berlin");
  CHECK(study["schedule"]["windows"].size() == 2);
  CHECK(study["schedule"]["windows"][0] == Json{{"who", "robots"},
                                                {"days", {"mon", "fri", "sat", "sun"}},
                                                {"from", "22:00"},
                                                {"to", "00:00"},
                                                {"budget", 7}});
}

TEST_CASE("A robot that waits is shown, and Resume frees it") {
  test::Labeler desk(Json{{"robot", {{"name", "arm"}, {"max_faults", 1}}}});
  const Json request = desk.call("studies/grasps/ask", {{"by", "arm"}, {"robot", true}})["requests"][0];
  desk.call("studies/grasps/tell", {{"request", request["id"]}, {"by", "arm"}, {"robot", true}, {"outcome", "fault"}});
  desk.open({Page::kCampaign, "grasps"});
  desk.wait_for("arm is waiting for a person");
  desk.wait_for("Resume");
  desk.press(Qt::Key_P);
  desk.wait_for("Robot\nIdle");
  CHECK_FALSE(desk.screen().contains("waiting for a person"));
  CHECK(desk.call("studies/grasps/ask", {{"by", "arm"}, {"robot", true}})["requests"].size() == 1);
}

}  // namespace leadline::ui
