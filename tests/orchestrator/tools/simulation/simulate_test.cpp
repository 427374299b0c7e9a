#include "orchestrator/tools/simulation/simulate.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "orchestrator/api/json.hpp"
#include "orchestrator/formats/study_file.hpp"
#include "orchestrator/lab/lab.hpp"
#include "orchestrator/tools/simulation/results_file.hpp"
#include "planner/numeric/parallel.hpp"
#include "planner/numeric/random.hpp"
#include "tests/support/files.hpp"

namespace leadline::simulation {
namespace {

using Catch::Contains;

Json example_study(const std::string& name, const char* changes = "{}") {
  Json study = Json::parse(read_study_file(test::source("examples/" + name + ".toml")).json);
  study.merge_patch(Json::parse(changes));
  return study;
}

Results results_of(const Json& study, const Sweep& sweep) { return simulate(api::parse_spec({study.dump()}), sweep); }

/// As --json prints them.
Json rules_of(const Results& results) { return Json::parse(findings_document(Findings(results)).json)["rules"]; }

Json figures_of(const Json& study, std::uint64_t seeds, const std::string& rule) {
  return rules_of(results_of(study, {.rules = {rule}, .seeds = {1, seeds}}))[rule];
}

TEST_CASE("The textbook camera ends at its known errors") {
  const Json study = example_study("textbook-camera", R"({"simulation": {"checkpoints": 2}})");
  const Json rules = rules_of(results_of(study, {.rules = {"epistemic", "random", "total"}, .seeds = {1, 1000}}));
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
  const Results whole = results_of(study, {.seeds = {1, 3}});
  planner::limit_threads(1);
  Results merged = results_of(study, {.seeds = parse_seeds("3-3")});
  const Results rest =
      parse_results(findings_document(Findings(results_of(study, {.seeds = parse_seeds("2")}))), "rest");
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
  const Results results = results_of(campaign, {.rules = {"random"}, .seeds = {1, 1}, .keep = folder / "labs"});
  CHECK(results.arms[0].runs[0].metrics.at("samples") == 20);
  CHECK_FALSE(std::filesystem::exists(folder / "moved"));
  Lab kept({.file = folder / "labs/auto-random-1.db"});
  const api::Status status = kept.call("textbook-grasp", api::GetStatus{});
  CHECK(status.samples == 20);
  CHECK_THAT(status.study.json, !Contains("command"));

  const char* const real = R"({"camera": {"source": "realsense", "curve": null, "serial": "1", "warm_up_s": 600}})";
  CHECK(figures_of(example_study("textbook-camera", real), 1, "sweep")["samples"] == 24);
}

TEST_CASE("A rendered camera is calibrated through its frames") {
  const Json study =
      example_study("textbook-camera", R"({"range": {"min_mm": 500}, "simulation": {"render": true, "samples": 12}})");
  const Json figures = figures_of(study, 1, "sweep");
  CHECK(figures["rmse_mm"] < figures["uncorrected_rmse_mm"]);
}

TEST_CASE("A user's labelled table is split by object, and keeps near copies together without being told") {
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
  const Results by_copies = results_of(study, {.rules = {"random"}, .seeds = {1, 6}});
  CHECK(rules_of(by_copies)["random"]["accuracy"] < 0.7);
  CHECK_THAT(by_copies.conditions, Contains("near copies"));
}

TEST_CASE("A table's classes are scored beside the base rate, and its features may change under a baseline") {
  const test::TempFolder folder;
  const auto run = [&](const char* name, double signal, int rare_rows) {
    planner::Random random(3);
    std::string csv = "x,y,label\n";
    for (int row = 0; row < 400; ++row) {
      const bool rare = row < rare_rows;
      csv +=
          fmt::format("{},{},{}\n", random.normal() + (rare ? signal : 0), random.normal(), rare ? "Success" : "fail");
    }
    Json study = example_study("textbook-grasp", R"({"pool": null, "labels": {"classes": ["fail", "Success"]},
        "planner": {"model": "forest", "rule": "random"}, "simulation": {"samples": 100, "batch": 50, "checkpoints": 1}})");
    study["simulation"]["table"] = folder.write(name, csv).string();
    return results_of(study, {.seeds = {1, 4}});
  };
  const Results telling = run("first.csv", 5, 80), blind = run("second.csv", 0, 80);
  const Json figures = rules_of(blind)["random"];
  CHECK(figures["baseline_accuracy"].get<double>() == Approx(0.8).margin(0.05));
  CHECK(figures["baseline_nll"].get<double>() == Approx(0.5).margin(0.07));
  CHECK(figures["baseline_brier"].get<double>() == Approx(0.16).margin(0.03));
  CHECK(figures["held_out_success"].get<double>() == Approx(24).margin(6));
  for (const char* gate :
       {"accuracy_lower > baseline_accuracy", "nll<baseline_nll", "recall_Success>0.8", "precision_success>0.8"}) {
    CAPTURE(gate);
    CHECK(Gate(gate).check(telling).at(0).passed);
    CHECK_FALSE(Gate(gate).check(blind).at(0).passed);
  }
  CHECK(check_baseline(telling, blind, "saved").at(0).passed);
  CHECK_FALSE(check_baseline(blind, telling, "saved").at(0).passed);
  CHECK_THROWS_WITH(check_baseline(run("other.csv", 5, 200), telling, "saved"), Contains("save a new baseline"));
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
  const Json figures = rules_of(made_up_results({1, 2, 3}))["auto"];
  CHECK(figures["rmse_mm_upper"].get<double>() == Approx(2 + 4.302653 / std::sqrt(3)));
  CHECK(figures["difference_from_random"] == -2);
  CHECK(figures["samples_to_target"] == 15);
  CHECK(figures["minutes_to_target"] == 10);
  CHECK(rules_of(made_up_results({1}))["auto"]["rmse_mm_upper"].is_null());
}

TEST_CASE("Gates judge the rules that were asked for") {
  const Results results = made_up_results({1, 2, 3});
  const auto passes = [&](const char* gate) { return Gate(gate).check(results).at(0).passed; };
  CHECK(passes("rmse_mm < 2.5"));
  CHECK(passes("rmse_mm>=2"));
  CHECK_FALSE(passes("rmse_mm<2"));
  CHECK_FALSE(passes("samples_to_target_upper<100"));
  CHECK_THROWS_WITH(passes("rmse<2"), Contains("did you mean `rmse_mm`"));
  CHECK_THROWS_WITH(passes("rmse_mm=2"), Contains("is not a gate"));
  CHECK_THROWS_WITH(passes("rmse_mm<two"), Contains("names no figure"));
  CHECK_THROWS_WITH(Gate("rmse_mm<"), Contains("is not a gate"));
}

TEST_CASE("A baseline fails a loss that is beyond doubt and beyond the margin") {
  const Results saved = made_up_results({1, 2, 3});
  const auto holds = [&](const std::vector<double>& errors_mm, double margin = 0) {
    return check_baseline(made_up_results(errors_mm), saved, "saved", margin).at(0).passed;
  };
  CHECK(holds({1, 2, 3}));
  CHECK(holds({1.9, 1.8, 3.4}));
  CHECK_FALSE(holds({1.05, 2.06, 3.05}));
  CHECK(holds({1.05, 2.06, 3.05}, 0.1));
  CHECK_THROWS_WITH(holds({1}), Contains("two or more seeds"));

  Results slower = saved;
  for (Run& run : slower.arms[0].runs) run.curve[0] += 1;
  CHECK_FALSE(check_baseline(slower, saved, "saved").at(0).passed);

  Results elsewhere = saved;
  elsewhere.conditions = "another world";
  CHECK_THROWS_WITH(check_baseline(saved, elsewhere, "saved"), Contains("save a new baseline"));
}

TEST_CASE("The study's own rule meets the baseline's own, among several too") {
  Results saved = made_up_results({1, 2, 3});
  saved.arms[1].is_reference = false;
  saved.own_arm = "auto";
  Results switched = saved;
  CHECK(check_baseline(switched, saved, "saved").at(1).passed);
  switched.own_arm = "random";
  CHECK(check_baseline(switched, saved, "saved").at(0).passed);
  CHECK_FALSE(check_baseline(switched, saved, "saved").at(1).passed);
}

TEST_CASE("A harmless change fails under 5% of the time at any number of seeds, and a real loss is found") {
  const std::size_t seeds = GENERATE(2, 3, 5, 10, 20, 50);
  const std::size_t arms = GENERATE(1, 3);
  planner::Random random(seeds + 1000 * arms);
  // Skewed errors, unrelated between the checkpoints, which gives the two tests the most chances to fail.
  const auto draw = [&](double loss_mm) {
    Results results{.metric = "rmse_mm", .checkpoints = {5, 10, 15, 20}};
    for (std::size_t arm = 0; arm < arms; ++arm) {
      results.arms.push_back({std::to_string(arm)});
      for (std::uint64_t seed = 0; seed < seeds; ++seed) {
        Run& run = results.arms[arm].runs.emplace_back(Run{seed});
        for (const double size : {8, 4, 2, 1}) run.curve.push_back(loss_mm + size * std::exp(0.4 * random.normal()));
      }
    }
    return results;
  };
  const auto failures = [&](double loss_mm, int trials) {
    int failed = 0;
    for (int trial = 0; trial < trials; ++trial) {
      const Results saved = draw(0);
      failed += std::ranges::all_of(check_baseline(draw(loss_mm), saved, "saved"), &GateResult::passed) ? 0 : 1;
    }
    return static_cast<double>(failed) / trials;
  };
  const double false_alarms = failures(0, 2000);
  CAPTURE(seeds, arms, false_alarms);
  CHECK(false_alarms < 0.05);
  CHECK(false_alarms > 0.02);
  if (seeds >= 20) CHECK(failures(0.6, 100) > 0.9);
}

TEST_CASE("Findings are written as JUnit XML and HTML with users' text kept as text") {
  Findings findings(made_up_results({1, 2, 3}));
  findings.gates = Gate("rmse_mm<1").check(findings.results);
  CHECK_THAT(findings.junit(), Contains(R"(<testsuite name="a&lt;b" tests="3" failures="1")") &&
                                   Contains(R"(name="rmse_mm&lt;1">)") &&
                                   Contains(R"(<failure message="rmse_mm is 2">rmse_mm is 2</failure>)"));
  CHECK_THAT(findings.html(), Contains("<svg") && Contains("Failed") && !Contains("a<b"));

  Json damaged = Json::parse(findings_document(findings).json);
  damaged["arms"][1]["runs"][0]["curve"].erase(0);
  CHECK_THROWS_WITH(parse_results({damaged.dump()}, "saved.json"), Contains("saved.json") && Contains("cut short"));
}

}  // namespace
}  // namespace leadline::simulation
