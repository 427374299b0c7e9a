#include <algorithm>

#include <catch2/catch.hpp>

#include "orchestrator/lab/robots/robots.hpp"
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

TEST_CASE("A closing window lets the current trial finish") {
  TestLab lab;
  Json study = robot_study(lab.folder, R"(echo '{"label": 1}')");
  study["schedule"]["windows"] = Json::parse(R"([{"who": "robots", "days": ["mon"], "from": "11:00", "to": "12:01"}])");
  lab.lab->post("studies", study);
  const Lab::Subscription slow_trial = lab.lab->listen([&](const Json& event) {
    if (event["type"] == "request") lab.now = after(lab.now, 3600);
  });
  CHECK(run_trial(*lab.lab, "s"));
  CHECK_FALSE(run_trial(*lab.lab, "s"));
  CHECK(lab.details()["outcomes"] == Json{{"answered", 1}});
}

}  // namespace leadline::test
