// A later release is stood in for by changing, behind the lab's back, what a refit would see.
#include <SQLiteCpp/SQLiteCpp.h>
#include <catch2/catch.hpp>

#include "orchestrator/lab/shelf.hpp"
#include "orchestrator/studies/calibration/calibration_study.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline::test {
namespace {

void switch_model(TestLab& lab, const std::string& model) {
  lab.lab.reset();
  SQLite::Database((lab.folder / "lab.db").string(), SQLite::OPEN_READWRITE)
      .exec("UPDATE studies SET spec = json_set(spec, '$.planner.model', '" + model + "')");
  lab.restart();
}

}  // namespace

TEST_CASE("A calibration's result stays as issued, until its samples change") {
  TestLab lab(calibration_study(R"({"planner": {"model": "auto"}, "camera": {"source": "simulated", "render": false},
                                    "stop": {"tolerance_mm": 15, "max_samples": 40}})"));
  while (lab.status()["state"] == "active") lab.post("capture", {{"request", lab.ask()["id"]}});
  const Json where = {{"distance_mm", {700, 1234, 2900}}};
  Json details = lab.details();
  const Json predicted = lab.post("predict", where);
  const std::string correction = lab.exported("correction");
  const std::string lookup = lab.exported("lookup");
  CHECK(details["settings"]["stop"].contains("checks"));
  CHECK_THAT(details["issued"]["software"], Catch::StartsWith("Leadline "));

  switch_model(lab, "bumps");
  details["study"]["planner"]["model"] = "bumps";
  CHECK(lab.details() == details);
  CHECK((lab.exported("correction") == correction && lab.exported("lookup") == lookup));
  for (std::size_t i = 0; i < 3; ++i) {
    CHECK(lab.post("predict", where)["error_mm"][i].get<double>() ==
          Approx(predicted["error_mm"][i].get<double>()).margin(0.01));
  }

  lab.post("tell", {{"true_mm", 1000}, {"reading_mm", 1003}});
  CHECK(lab.exported("correction") != correction);
}

TEST_CASE("A finished campaign's model stays as issued, and takes in late labels") {
  TestLab lab(labeling_study());
  std::string table = "id,x,label\n";
  for (int x = 0; x < 40; ++x) table += fmt::format("i{0},{0},{1}\n", x, x % 2 == 1 ? "" : x < 20 ? "fail" : "success");
  lab.send_table("items", table);
  const Json late = lab.ask();
  lab.post("finish");
  const std::string first = lab.exported("model");
  lab.post("tell", {{"request", late["id"]}, {"label", "fail"}});
  const Json rows = {{"features", {{3}, {19.5}}}};
  const Json predicted = lab.post("predict", rows);

  switch_model(lab, "gp");
  CHECK(lab.post("predict", rows) == predicted);
  CHECK(lab.exported("model") != first);
  CHECK(Json::parse(lab.exported("model"))["model"] == "forest");
}

TEST_CASE("A calibration's status fits no model, in a new process either") {
  TestLab lab(calibration_study(R"({"planner": {"model": "auto"}, "stop": {"tolerance_mm": 5}})"));
  for (const int mm : {400, 1500, 2800}) lab.post("tell", {{"true_mm", mm}, {"reading_mm", mm * 1.01}});
  if (GENERATE(false, true)) lab.post("finish");
  const Json before = lab.status();
  lab.restart();
  CHECK(lab.status() == before);
  lab.lab->shelf().use("s",
                       [](Study& study) { CHECK_FALSE(dynamic_cast<CalibrationStudy&>(study).fit().is_fitted()); });
}

TEST_CASE("Only a few finished studies stay in memory") {
  TestLab lab;
  for (int index = 0; index < 10; ++index) {
    Json study = labeling_study();
    const std::string name = study["name"] = fmt::format("s{}", index);
    lab.lab->post("studies", study);
    lab.lab->post("studies/" + name + "/finish");
  }
  int loaded = 0;
  lab.lab->shelf().for_each_loaded([&](Study&) { ++loaded; });
  CHECK(loaded <= 4);
  CHECK(lab.lab->post("studies/s0/resume")["state"] == "active");
}

TEST_CASE("A replay touches no camera and no clock") {
  TestLab lab;
  std::filesystem::create_directory(lab.folder / "frames");
  Json study = calibration_study(R"({"camera": {"source": "folder", "unit_mm": 1, "warm_up_s": 60}})");
  study["camera"]["path"] = lab.folder / "frames";
  lab.lab->post("studies", study);
  CHECK(lab.post("ask")["reason"] == "warming_up");
  lab.now = after(lab.now, 61);
  lab.post("tell", {{"request", lab.ask()["id"]}, {"true_mm", 900}, {"reading_mm", 905}});
  lab.ask();
  lab.lab.reset();
  std::filesystem::remove(lab.folder / "frames");
  Lab blind({lab.folder / "lab.db", []() -> Time { throw std::logic_error("The clock was read."); }});
  const api::Replayed replayed = blind.call("s", api::Replay());
  CHECK((replayed.picks == 2 && !replayed.difference));
}

}  // namespace leadline::test
