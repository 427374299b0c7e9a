#include "orchestrator/tools/simulation/simulate.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "orchestrator/formats/study_file.hpp"
#include "orchestrator/lab/lab.hpp"
#include "orchestrator/tools/simulation/comparison.hpp"
#include "orchestrator/tools/simulation/findings.hpp"
#include "planner/numeric/parallel.hpp"
#include "planner/numeric/random.hpp"
#include "tests/support/files.hpp"

namespace leadline::simulation {
namespace {

using Catch::Contains;

Json example_study(const std::string& name, const char* changes = "{}") {
  Json study = read_study_file(test::source("examples/" + name + ".toml"));
  study.merge_patch(Json::parse(changes));
  return study;
}

Json figures_of(const Json& study, std::uint64_t seeds, const std::string& rule) {
  return compare_arms(simulate(study, {.rules = {rule}, .seeds = {1, seeds}}))[rule];
}

TEST_CASE("The textbook camera ends at its known errors") {
  const Json study = example_study("textbook-camera", R"({"simulation": {"checkpoints": 2}})");
  const Json rules = compare_arms(simulate(study, {.rules = {"epistemic", "random", "total"}, .seeds = {1, 1000}}));
  CHECK(rules["epistemic"]["rmse_mm"].get<double>() == Approx(2.30).margin(0.1));
  CHECK(rules["random"]["rmse_mm"].get<double>() == Approx(2.47).margin(0.1));
  CHECK(rules["total"]["rmse_mm"].get<double>() == Approx(3.21).margin(0.1));
  CHECK(rules["epistemic"]["difference_from_random_upper"] < 0);
  CHECK(rules["epistemic"]["samples_to_target"] < 24);
  CHECK(rules["total"]["samples_to_target"].is_null());
  CHECK(rules["sweep"]["minutes"] == 24);
}

TEST_CASE("The textbook grasp is learnt nearly as well as it can be") {
  const Json figures = figures_of(example_study("textbook-grasp", R"({"simulation": {"checkpoints": 2}})"), 1, "auto");
  CHECK(figures["samples"] == 300);
  CHECK(figures["accuracy"] > 0.78);
  CHECK(figures["accuracy"] < 0.85);
}

TEST_CASE("Neither threads nor a split into ranges of seeds change the results") {
  const Json study = GENERATE(
      example_study("textbook-camera",
                    R"({"planner": {"model": "auto"}, "simulation": {"samples": 8, "faults": {"mistyped": 0.2}}})"),
      example_study("textbook-grasp", R"({"simulation": {"samples": 20, "checkpoints": 2, "faults": {"late": 0.2}}})"));
  const Results whole = simulate(study, {.seeds = {1, 3}});
  planner::limit_threads(1);
  Results merged = simulate(study, {.seeds = parse_seeds("3-3")});
  const Results rest =
      parse_results(Json::parse(results_json(simulate(study, {.seeds = parse_seeds("2")})).dump()), "rest");
  planner::limit_threads(0);
  merge(merged, rest, "rest");
  CHECK(merged == whole);
  CHECK_THROWS_WITH(merge(merged, rest, "rest"), Contains("seed 1 would count twice"));
}

TEST_CASE("Faults cost what they should") {
  const auto with = [](const char* faults) {
    Json study = example_study("textbook-camera");
    study["simulation"]["faults"] = Json::parse(faults);
    return figures_of(study, 10, "epistemic");
  };
  const Json clean = with("{}");
  CHECK(with(R"({"late": 0.5, "repeated": 0.5})") == clean);
  CHECK(with(R"({"mistyped": 0.2})")["rmse_mm"] > 2 * clean["rmse_mm"].get<double>());
  const Json dropping = with(R"({"dropouts": 0.5})");
  CHECK(dropping["samples"] == 24);
  CHECK(dropping["minutes"].get<double>() == Approx(48).margin(8));

  const char* const always_wrong =
      R"({"simulation": {"samples": 80, "checkpoints": 1, "faults": {"wrong_labels": 1}}})";
  CHECK(figures_of(example_study("textbook-grasp", always_wrong), 1, "random")["accuracy"] < 0.4);
}

TEST_CASE("A simulation reaches neither a study's camera nor its robot") {
  const test::TempFolder folder;
  Json campaign = example_study("textbook-grasp", R"({
      "schedule": {"time_zone": "UTC", "windows": [{"who": "robots", "from": "22:00", "to": "06:00", "budget": 5}]},
      "simulation": {"samples": 20, "checkpoints": 1, "faults": {"dropouts": 0.2, "late": 0.2, "repeated": 0.2}}})");
  campaign["robot"]["command"] = {"touch", (folder / "moved").string()};
  const Results results = simulate(campaign, {.rules = {"random"}, .seeds = {1, 1}, .keep = folder / "labs"});
  CHECK(results.arms[0].runs[0].metrics.at("samples") == 20);
  CHECK_FALSE(std::filesystem::exists(folder / "moved"));
  Lab kept({.file = folder / "labs/auto-random-1.db"});
  CHECK(kept.get("studies/textbook-grasp")["samples"] == 20);
  CHECK_FALSE(kept.get("studies/textbook-grasp")["study"]["robot"].contains("command"));

  const char* const real = R"({"camera": {"source": "realsense", "curve": null, "serial": "1", "warm_up_s": 600}})";
  CHECK(figures_of(example_study("textbook-camera", real), 1, "sweep")["samples"] == 24);
}

TEST_CASE("A rendered camera is calibrated through its frames") {
  const Json study =
      example_study("textbook-camera", R"({"range": {"min_mm": 500}, "simulation": {"render": true, "samples": 12}})");
  const Json figures = figures_of(study, 1, "sweep");
  CHECK(figures["rmse_mm"] < figures["uncorrected_rmse_mm"]);
}

TEST_CASE("A user's labelled table is split by object") {
  // Each object has its own place and a label by chance, so only an object that was seen can be predicted.
  planner::Random random(3);
  std::string csv = "object,x,y,label\n";
  for (int object = 0; object < 40; ++object) {
    const std::string row = fmt::format("o{},{},{},{}\n", object, random.uniform(), random.uniform(), random.below(2));
    for (int copy = 0; copy < 5; ++copy) csv += row;
  }
  const test::TempFolder folder;
  Json study =
      example_study("textbook-grasp",
                    R"({"pool": null, "planner": {"model": "forest"}, "simulation": {"batch": 50, "checkpoints": 1}})");
  study["simulation"]["table"] = folder.write("objects.csv", csv).string();
  const Json by_object = figures_of(study, 6, "random");
  CHECK(by_object["samples"] == 140);
  CHECK(by_object["accuracy"] < 0.7);

  study["simulation"]["table"] = folder.write("rows.csv", "name" + csv.substr(6)).string();
  study["pool"]["columns"]["features"] = {"x", "y"};
  CHECK(figures_of(study, 6, "random")["accuracy"] > 0.9);
}

TEST_CASE("A real camera's table is a world", "[real-data]") {
  const auto table = test::real_data("range/jsk.csv");
  const Json study = {{"name", "real"},
                      {"kind", "calibration"},
                      {"range", {{"min_mm", 500}, {"max_mm", 3400}}},
                      {"camera", {{"source", "table"}, {"path", table.string()}}}};
  const Json figures = figures_of(study, 20, "auto");
  CHECK(figures["uncorrected_rmse_mm"] > 50);
  CHECK(figures["rmse_mm"] < 20);
}

Results made_up_results(const std::vector<double>& errors_mm) {
  Results results{.study = "a<b",
                  .metric = "rmse_mm",
                  .checkpoints = {10, 20},
                  .arms = {{"auto", "auto", "auto"}, {"random", "auto", "random", true}}};
  for (std::uint64_t seed = 0; seed < errors_mm.size(); ++seed) {
    results.arms[0].runs.push_back({seed, {{"rmse_mm", errors_mm[seed]}}, {6, errors_mm[seed]}, {5, 15}});
    results.arms[1].runs.push_back({seed, {{"rmse_mm", 4}}, {8, 4}, {5, 15}});
  }
  return results;
}

TEST_CASE("Arms are compared with Student's interval, and by what the target costs") {
  const Json figures = compare_arms(made_up_results({1, 2, 3}))["auto"];
  CHECK(figures["rmse_mm_upper"].get<double>() == Approx(2 + 4.302653 / std::sqrt(3)));
  CHECK(figures["difference_from_random"] == -2);
  CHECK(figures["samples_to_target"] == 15);
  CHECK(figures["minutes_to_target"] == 10);
  CHECK(compare_arms(made_up_results({1}))["auto"]["rmse_mm_upper"].is_null());
}

TEST_CASE("Gates judge the rules that were asked for") {
  const Results results = made_up_results({1, 2, 3});
  const auto passes = [&](const char* gate) {
    return Findings{results, {}, Gate(gate).check(results, compare_arms(results))}.passed();
  };
  CHECK(passes("rmse_mm < 2.5"));
  CHECK(passes("rmse_mm>=2"));
  CHECK_FALSE(passes("rmse_mm<2"));
  CHECK_FALSE(passes("samples_to_target_upper<100"));
  CHECK_THROWS_WITH(passes("rmse<2"), Contains("did you mean `rmse_mm`"));
  CHECK_THROWS_WITH(passes("rmse_mm=2"), Contains("is not a gate"));

  const auto holds = [&](const std::vector<double>& errors_mm) {
    return check_baseline(made_up_results(errors_mm), results, "saved").at(0).passed;
  };
  CHECK(holds({1, 2, 3}));
  CHECK(holds({1.3, 1.8, 3.1}));
  CHECK_FALSE(holds({1.05, 2.06, 3.05}));
  CHECK_FALSE(holds({1, 2, 9}));
  Results elsewhere = results;
  elsewhere.conditions = "another world";
  CHECK_THROWS_WITH(check_baseline(results, elsewhere, "saved"), Contains("save a new baseline"));
}

TEST_CASE("Findings are written as JUnit XML and HTML with users' text kept as text") {
  Findings findings{made_up_results({1, 2, 3})};
  findings.rules = compare_arms(findings.results);
  findings.checks = Gate("rmse_mm<1").check(findings.results, findings.rules);
  CHECK_THAT(findings.junit(), Contains(R"(<testsuite name="a&lt;b" tests="3" failures="1")") &&
                                   Contains(R"(name="rmse_mm&lt;1"><failure message="rmse_mm is 2"/>)"));
  CHECK_THAT(findings.html(), Contains("<svg") && Contains("Failed") && !Contains("a<b"));

  Json damaged = findings.json();
  damaged["arms"][1]["runs"][0]["curve"].erase(0);
  CHECK_THROWS_WITH(parse_results(damaged, "saved.json"), Contains("saved.json") && Contains("cut short"));
}

}  // namespace
}  // namespace leadline::simulation
