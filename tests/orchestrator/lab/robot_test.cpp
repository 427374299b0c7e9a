#include <algorithm>

#include <catch2/catch.hpp>

#include "orchestrator/lab/robots/trial.hpp"
#include "tests/orchestrator/served_lab.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline::test {
namespace {

using Catch::Contains;

/// A campaign whose window is always open, and whose robot is a shell script that runs in `folder`.
Json robot_study(const TempFolder& folder, const std::string& script, const char* changes = "{}") {
  Json study = labeling_study(changes);
  study["pool"]["file"] = folder.write("pool.csv", line_pool(20));
  study["schedule"] = {{"time_zone", "UTC"}, {"start", "2020-01-01"}};
  study["robot"].update(
      {{"command", {"sh", "-c", script}}, {"folder", folder.path()}, {"notify", {"sh", "-c", "cat >> notices"}}});
  return study;
}

std::ptrdiff_t lines_in(const std::filesystem::path& file) { return std::ranges::count(read_file(file), '\n'); }

}  // namespace

TEST_CASE("The service runs a scheduled robot by itself, one command at a time", "[service]") {
  ServedLab served;
  const std::string script =
      R"(mkdir busy || exit 1; cat >> trials; echo moving; rmdir busy; echo '{"label": "success"}')";
  served.client->post("studies", robot_study(served.folder, script, R"({"stop": {"max_samples": 6}})"));
  served.client->post("studies",
                      robot_study(served.folder, script, R"({"name": "other", "stop": {"max_samples": 6}})"));
  for (const std::string path : {"studies/s", "studies/other"}) {
    REQUIRE(eventually([&] { return served.client->get(path)["state"] != "active"; }));
    CHECK(served.client->get(path + "/details")["outcomes"] == Json{{"answered", 6}});
  }
  CHECK(lines_in(served.folder / "trials") == 12);
  CHECK_THAT(read_file(served.folder / "trials"), Contains(R"("features":{"x":)"));
  CHECK(served.stop() == 0);
}

TEST_CASE("A streak of faults pauses the campaign and tells a person", "[service]") {
  ServedLab served;
  const std::string script = GENERATE("exit 2", "echo done", R"(echo '{"label": "maybe"}')", "exec sleep 60");
  served.client->post("studies", robot_study(served.folder, script, R"({"robot": {"time_limit_s": 0.2}})"));
  REQUIRE(eventually([&] { return lines_in(served.folder / "notices") == 1; }));
  CHECK_THAT(read_file(served.folder / "notices"), Contains("3 faults in a row"));
  const Json details = served.client->get("studies/s/details");
  CHECK(details["state"] == "paused");
  CHECK(details["outcomes"] == Json{{"fault", 3}});
  CHECK(served.stop() == 0);
}

TEST_CASE("A trial cut short by the service's end is unknown, and the robot waits for a person", "[service]") {
  ServedLab served;
  const std::string script = R"(cat >> trials; [ -e go ] || { echo $$ > pid; exec sleep 600; }; echo '{"label": 0}')";
  served.client->post("studies", robot_study(served.folder, script));
  REQUIRE(eventually([&] { return lines_in(served.folder / "pid") == 1; }));
  served.stop(GENERATE(SIGKILL, SIGTERM));
  const std::string command = fmt::format("/proc/{}/cmdline", std::stoi(read_file(served.folder / "pid")));
  CHECK(eventually([&] { return read_file(command).empty(); }));

  served.folder.write("go", "");
  served.start();
  REQUIRE(eventually([&] { return lines_in(served.folder / "notices") == 1; }));
  const Json details = served.client->get("studies/s/details");
  CHECK(details["robot"]["state"] == "waiting");
  CHECK(details["outcomes"] == Json{{"unknown", 1}});
  CHECK(lines_in(served.folder / "trials") == 1);

  served.client->post("studies/s/resume");
  REQUIRE(eventually([&] { return served.client->get("studies/s")["robot"].contains("idle"); }));
  CHECK(served.client->get("studies/s")["samples"] == 19);
  CHECK(lines_in(served.folder / "trials") == 20);
  CHECK(served.stop() == 0);
}

TEST_CASE("Campaigns take turns on their robot, and a trial lost in one stops it in all", "[service]") {
  ServedLab served;
  const std::string script =
      R"(cat >> trials; sleep 0.05; [ ! -e hang ] || { echo > hung; exec sleep 600; }; echo '{"label": 0}')";
  for (const char* name : {"s", "other"}) {
    Json study = robot_study(served.folder, script, R"({"robot": {"name": "arm"}})");
    study["name"] = name;
    served.client->post("studies", study);
  }
  const auto samples_of = [&](const char* name) { return served.client->call(name, api::GetStatus()).samples; };
  REQUIRE(eventually([&] { return samples_of("other") >= 3 && samples_of("s") >= 3; }));
  CHECK(samples_of("s") + samples_of("other") < 20);
  served.folder.write("hang", "");
  REQUIRE(eventually([&] { return lines_in(served.folder / "hung") == 1; }));
  served.stop(SIGKILL);
  const std::ptrdiff_t trials = lines_in(served.folder / "trials");

  std::filesystem::remove(served.folder / "hang");
  served.start();
  REQUIRE(eventually([&] { return lines_in(served.folder / "notices") == 1; }));
  for (const std::string name : {"s", "other"})
    CHECK(served.client->get("studies/" + name)["robot"]["state"] == "waiting");
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  CHECK(lines_in(served.folder / "trials") == trials);

  served.client->post("studies/s/resume");
  CHECK(eventually([&] { return samples_of("s") + samples_of("other") == 39; }));
  CHECK(served.stop() == 0);
}

TEST_CASE("A robot gets no request while its campaign is paused, by any road") {
  TestLab lab(labeling_study());
  lab.send_table("items", line_pool(20));
  const Caller arm{"arm", Role::kRobot};
  lab.post("tell", {{"request", lab.ask({}, arm)["id"]}, {"label", 0}}, arm);
  lab.ask({{"key", "k"}}, arm);
  lab.post("pause");
  const Json undone = lab.post("undo", {{"retake", true}, {"key", "u"}}, arm);
  CHECK((!undone.contains("requests") && undone["samples"] == 0 && undone.contains("message")));
  CHECK(lab.post("ask", {{"key", "k"}}, arm)["reason"] == "paused");
  CHECK(lab.post("ask", {{"resume", true}}, arm)["reason"] == "paused");
  lab.post("resume");
  CHECK(lab.post("undo", {{"retake", true}, {"key", "u"}}, arm)["requests"].size() == 1);
}

TEST_CASE("A clock set back gives a robot no new budget") {
  TestLab lab(labeling_study(R"({"schedule": {"time_zone": "UTC", "windows": [
      {"who": "robots", "from": "11:00", "to": "13:00", "budget": 2}]}})"));
  lab.send_table("items", line_pool(50));
  const auto trials_at = [&](const char* time) {
    lab.now = parse_time(time);
    lab.restart();
    const Json reply = lab.post("ask", {{"by", "arm"}, {"robot", true}, {"count", 9}});
    for (const Json& request : reply["requests"]) lab.post("tell", {{"request", request["id"]}, {"label", 0}});
    return reply["requests"].size();
  };
  CHECK(trials_at("2027-03-01T12:00Z") == 2);
  for (const char* time : {"2027-03-01T11:30Z", "2027-03-01T10:00Z", "2027-03-01T12:30Z", "2027-02-20T12:00Z"}) {
    CHECK(trials_at(time) == 0);
  }
  CHECK(trials_at("2027-02-21T12:00Z") == 2);
  CHECK(trials_at("2027-03-01T12:45Z") == 0);
  CHECK(trials_at("2027-03-02T12:00Z") == 2);
}

TEST_CASE("A closing window lets the current trial finish") {
  TestLab lab;
  Json study = robot_study(lab.folder, R"(echo '{"label": 1}')");
  study["schedule"]["windows"] = Json::parse(R"([{"who": "robots", "days": ["mon"], "from": "11:00", "to": "12:01"}])");
  lab.lab->post("studies", study);
  const Lab::Subscription slow_trial = lab.lab->listen({}, [&](const api::Event& event) {
    if (event.type == api::EventType::kRequest) lab.now = after(lab.now, 3600);
  });
  CHECK(run_trial(*lab.lab, "s"));
  CHECK_FALSE(run_trial(*lab.lab, "s"));
  CHECK(lab.details()["outcomes"] == Json{{"answered", 1}});
}

}  // namespace leadline::test
