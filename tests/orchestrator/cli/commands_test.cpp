#include <csignal>
#include <list>

#include <catch2/catch.hpp>

#include "orchestrator/api/address.hpp"
#include "tests/orchestrator/cli/shell.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline::test {

using Catch::Contains;

TEST_CASE("A script can step a calibration, and commands that collide wait their turn") {
  const Shell shell;
  shell.create_calibration();
  const Json request = shell.json({"ask", "s"})["requests"][0];
  shell.json({"tell", "s", "--request", request["id"].dump(), "--true-mm", "1500", "--readings-mm", "1510,1512,1511"});
  std::list<Process> tellers;
  for (int teller = 0; teller < 8; ++teller) {
    tellers.emplace_back(shell.line({"tell", "s", "--true-mm", std::to_string(600 + 300 * teller), "--reading-mm",
                                     std::to_string(611 + 300 * teller)}));
  }
  for (Process& teller : tellers) CHECK(teller.wait().status == 0);
  CHECK(shell.json({"undo", "s"})["samples"] == 8);
  CHECK(shell.json({"predict", "s", "--distance-mm", "1500,9000"})["error_mm"][0].get<double>() ==
        Approx(11).margin(0.5));
  CHECK_THAT(shell({"predict", "s", "--distance-mm", "9000"}).out, Contains("not measured"));

  for (const auto& [command, name, content] : {std::tuple{"export", "samples.csv", "true_mm,reading_mm"},
                                               {"export", "correction.json", "variance_mm2"},
                                               {"report", "report.html", "<svg"}}) {
    shell.json({command, "s", "--output", shell.folder / name});
    CHECK_THAT(read_file(shell.folder / name), Contains(content));
  }
}

TEST_CASE("A mistake gets one sentence and status 2") {
  const Shell shell;
  CHECK_THAT(shell({"status"}).err, Contains("leadline new"));
  shell.create_calibration();
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes = {
      {{"stats"}, "`status`?"},
      {{"status", "t"}, "`s`?"},
      {{"tell", "s", "--true-mm", "1,5"}, "--true-mm needs a number"},
      {{"tell", "s", "--true-mm", "1500"}, "reading_mm"},
      {{"tell", "s", "--request", "9", "--true-mm", "1500", "--reading-mm", "1501"}, "no request 9"},
      {{"tell", "s", "--outcome", "skiped"}, "`skipped`?"},
      {{"amend", "s"}, "--set"},
      {{"amend", "s", "--set", "stop.max_sample=4"}, "`max_samples`?"},
      {{"import", "s", "absent.csv"}, "absent.csv"},
      {{"export", "s", "--output", "out.xlsx"}, ".csv"}};
  for (const auto& [arguments, cause] : mistakes) {
    const Finished finished = shell(arguments);
    CHECK(finished.status == 2);
    CHECK_THAT(finished.err, Contains(cause));
    CHECK(std::ranges::count(finished.err, '\n') == 1);
  }
  CHECK(Json::parse(shell({"status", "t", "--json"}).out)["error"]["code"] == "not_found");
}

TEST_CASE("An operator calibrates in the terminal, and goes on after leaving") {
  const Shell shell;
  shell.create_calibration("planner.first_mm = [1500, 2000, 2500]");
  const Finished first = shell({"run", "s"}, "1,52 m\n1531\nnonsense\n200\ny\n2012\nr\n2001\n201.3cm\nx\np\n");
  CHECK_THAT(first.err, Contains("Did you mean 2000 mm?"));
  CHECK(shell.json({"status", "s"})["state"] == "paused");
  CHECK(shell({"run", "s"}, "f\n").status == 0);
  shell.json({"export", "s", "--output", shell.folder / "samples.csv"});
  CHECK_THAT(read_file(shell.folder / "samples.csv"),
             Contains("\n1,1520,1531,") && Contains("\n3,2001,2013,") && !Contains("2012"));
}

TEST_CASE("The terminal allows for the origin's offset, and gives up everything farther with one key") {
  const Shell shell;
  shell.create_calibration("planner.first_mm = [600, 2200]\ncamera.origin_offset_mm = 400");
  CHECK_THAT(shell({"run", "s"}, "600\n1003\nX\nq\n").err,
             Contains("3.0 mm long") && !Contains("[y/N]") && Contains("2200 mm and everything farther"));
  shell.json({"tell", "s", "--outcome", "unreachable", "--true-mm", "1800", "--farther"});
  for (int step = 0; step < 4; ++step) {
    const Json request = shell.json({"ask", "s"})["requests"][0];
    CHECK(request["distance_mm"] < 1800);
    shell.json({"tell", "s", "--request", request["id"].dump(), "--true-mm", request["distance_mm"].dump(),
                "--reading-mm", std::to_string(request["distance_mm"].get<double>() + 403)});
  }
}

TEST_CASE("A run serves its lab file, and an interrupt ends it cleanly") {
  const Shell shell;
  shell.create_calibration("camera = { warm_up_s = 600 }");
  Process waiting(shell.line({"run", "s"}));
  REQUIRE(eventually([&] { return find_service(shell.folder / "lab.db").has_value(); }));
  CHECK(shell.json({"ask", "s"})["reason"] == "warming_up");
  waiting.signal(SIGINT);
  CHECK(waiting.wait().status == 0);
}

TEST_CASE("A real camera's recorded table runs as a table camera", "[real-data]") {
  const auto table = real_data("range/jsk.csv");
  const Shell shell;
  shell.create_calibration(
      fmt::format("camera = {{ source = 'table', path = '{}' }}\nstop.max_samples = 24", table.string()));
  const Json status = shell.json({"run", "s"});
  CHECK(status["samples"] == 24);
  CHECK(status["rms_before_mm"].get<double>() == Approx(87).margin(20));
}

TEST_CASE("A tolerance that is not met sets the exit status") {
  const Shell shell;
  shell.create_calibration("camera.source = 'simulated'\nstop = { tolerance_mm = 0.01, max_samples = 6 }");
  CHECK(shell({"run", "s"}).status == 1);
}

TEST_CASE("A person and a robot's command label from the terminal, and the model works without its lab file") {
  const Shell shell;
  shell.json(
      {"new", shell.folder.write("s.toml", "name = 's'\nkind = 'labeling'\nlabels.classes = ['fail', 'success']")});
  const std::string pool = shell.folder.write("pool.csv", line_pool(12));
  CHECK_THAT(shell({"import", "s", pool}).out, Contains("12 items") && Contains("features"));
  shell({"run", "s"}, "1\nsuccess\nu\nfail\ns\nq\n");
  CHECK(shell.json({"status", "s"})["samples"] == 2);

  const std::vector<std::string> robot = {"--command", "sh", "--", "-c", R"(echo '{"label": "success"}')"};
  std::vector<std::string> arguments = {"run", "s", "--samples", "3"};
  arguments.insert(arguments.end(), robot.begin(), robot.end());
  CHECK(shell.json(arguments)["samples"] == 5);
  arguments.erase(arguments.begin() + 2, arguments.begin() + 4);
  CHECK(shell.json(arguments)["samples"] == 12);
  CHECK(shell({"run", "s", "--command", "false"}).status == 0);  // Nothing is left to try.

  const std::string model = shell.folder / "model.json";
  shell.json({"export", "s", "--output", model});
  const Json by_study = shell.json({"predict", "s", "--input", pool});
  std::filesystem::remove(shell.folder / "lab.db");
  CHECK(shell.json({"predict", model, "--input", pool}) == by_study);
}

TEST_CASE("An exported model gives its conformal sets, and status shows the classes behind an accuracy") {
  const Shell shell;
  shell.create_labeling("planner.model = 'forest'");
  const auto table = [&](const std::string& name) {
    std::string csv = "id,x,label\n";
    for (int row = 0; row < 60; ++row)
      csv += fmt::format("{}{},{},{}\n", name, row, row, row < 40 ? "fail" : "success");
    return shell.folder.write(name + ".csv", csv);
  };
  shell.json({"import", "s", table("pool")});
  shell.json({"import", "s", table("held"), "--held-out"});
  CHECK_THAT(shell({"status", "s"}).out,
             Contains("Accuracy, of 60 items") && Contains("Commonest class: 66.7%") && Contains("Recall"));

  const std::string model = shell.folder / "model.json";
  shell.json({"export", "s", "--output", model});
  CHECK(shell.json({"predict", model, "--features", "3"})["conformal"]["sets"] == Json::parse(R"([["fail"]])"));
  CHECK_THAT(shell({"predict", model, "--features", "3"}).out, Contains("90% set"));
}

}  // namespace leadline::test
