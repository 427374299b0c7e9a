#include "orchestrator/tools/assessment/assessment.hpp"

#include <cmath>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "orchestrator/api/codec.hpp"
#include "orchestrator/tools/assessment/findings.hpp"
#include "planner/numeric/random.hpp"
#include "tests/support/files.hpp"

namespace leadline {
namespace {

Assessment assess_text(const std::string& csv, const AssessOptions& options = {}) {
  return assess_table(Table(csv, "t.csv"), options);
}

/// As --json prints it.
Json printed(const auto& value) { return Json::parse(json_text(api::to_json(value))); }

Json figures_in(const std::string& csv, const AssessOptions& options = {}) {
  return printed(assess_text(csv, options));
}

/// A model that is twice as sure as it should be. `write` gets the logit and the label of each row.
std::string overconfident_rows(std::string csv, std::string (*write)(double, bool), std::uint64_t seed = 1) {
  planner::Random random(seed);
  for (int row = 0; row < 2000; ++row) {
    const double logit = 2 * random.normal();
    csv += "\n" + write(2 * logit, random.chance(1 / (1 + std::exp(-logit))));
  }
  return csv;
}

std::string as_probability(double logit, bool label) {
  return fmt::format("{},{:d}", 1 / (1 + std::exp(-logit)), label);
}

/// Noise that grows with distance.
std::string ranging_rows(std::uint64_t seed) {
  planner::Random random(seed);
  std::string csv = "distance_mm,prediction,uncertainty,lower,upper,truth";
  for (int row = 0; row < 2000; ++row) {
    const double metres = random.uniform(0.3, 3);
    const double sd = 0.5 + 1.2 * metres * metres;
    csv +=
        fmt::format("\n{:.0f},1,{},{},{},{}", 1000 * metres, sd / 2, 1 - 3 * sd, 1 + 3 * sd, 1 + sd * random.normal());
  }
  return csv;
}

}  // namespace

TEST_CASE("one classifier gives the same assessment however its table is laid out") {
  const Json plain = figures_in(overconfident_rows("probability,label", as_probability));
  CHECK(plain["temperature"].get<double>() == Approx(2).epsilon(0.1));
  CHECK(plain["after"]["ece"] < plain["ece"].get<double>() / 2);
  CHECK(plain["after"]["accuracy"] == plain["accuracy"]);
  CHECK(plain["bins"].size() == 10);

  const auto same_as_plain = [&](const std::string& csv, const AssessOptions& options = {}) {
    const Json figures = figures_in(csv, options);
    for (const char* key : {"accuracy", "nll", "brier", "ece", "temperature", "threshold"}) {
      CAPTURE(csv.substr(0, 60), key);
      CHECK(figures[key].get<double>() == Approx(plain[key].get<double>()));
    }
  };
  same_as_plain(overconfident_rows("Label;Logit",
                                   [](double z, bool y) { return fmt::format("{};{}", y ? "TRUE" : "FALSE", z); }));
  same_as_plain(overconfident_rows("logit,label",
                                   [](double z, bool y) { return fmt::format("{},{}", z, y ? "Held" : "dropped"); }),
                {.reading = {.positive = "held"}});
  same_as_plain(overconfident_rows("logit_fail,logit_held,label", [](double z, bool y) {
    return fmt::format("7,{},{}", z + 7, y ? "held" : "fail");
  }));
  same_as_plain(overconfident_rows(
      "", [](double z, bool y) { return fmt::format(R"({{"logits": [0, {}], "label": {:d}}})", z, y); }));
}

TEST_CASE("a model that never names the rare class is shown to be no better than the base rate") {
  std::string csv = "probability,label";
  for (int row = 0; row < 200; ++row) csv += fmt::format("\n0.05,{:d}", row < 10);
  const Json figures = figures_in(csv);
  CHECK(figures["accuracy"] == 0.95);
  CHECK(figures["baseline_accuracy"] == 0.95);
  CHECK(figures["baseline_nll"].get<double>() == Approx(figures["nll"].get<double>()));
  CHECK(figures["baseline_brier"].get<double>() == Approx(figures["brier"].get<double>()));
  CHECK(figures["by_class"] ==
        Json::parse(R"([{"name": "0", "rows": 190, "predicted": 200, "recall": 1, "precision": 0.95},
                                               {"name": "1", "rows": 10, "predicted": 0, "recall": 0}])"));
  const std::vector<Finding> findings = findings_of(assess_text(csv));
  CHECK_THAT(findings[0].sentences.back(), Catch::Contains("commonest class"));
  CHECK(findings[1].grid.rows[1][1] == "10");
  CHECK_THAT(findings_of(assess_text("probability,label\n0.9,1\n0.8,0"))[0].sentences[0],
             Catch::Contains("from 2 rows: that is too few"));
}

TEST_CASE("a table that cannot be assessed is refused, with the place and the fix") {
  const auto [csv, message] = GENERATE(table<const char*, const char*>({
      {"probability,label\n0.5,1\n85,0", "line 3"},
      {"probability,label\n0.5,2", "--positive"},
      {"probability,label\n0.5,", "missing"},
      {"probability,label\nnan,1", "line 2"},
      {"probability,label", "no rows"},
      {"probability,outcome\n0.5,1", "label"},
      {"prob_a,prob_b,label\n0.5,0.2,a", "sum to 0.7"},
      {"prob_a,prob_b,label\n0.5,0.5,c", "has no column"},
      {"probability,probability_a,label\n0.5,0.5,a", "one column for each class"},
      {"probability_held,label\n0.5,ok\n0.5,ok", "no row has the label"},
      {"prediction,sd,truth\n1,0,1", "above 0"},
      {"x,y\n1,2", "prediction and truth"},
  }));
  CHECK_THROWS_WITH(assess_text(csv), Catch::Contains("t.csv") && Catch::Contains(message));
}

TEST_CASE("too few rows give an infinite interval, and say how many are needed") {
  std::string csv = "prediction,truth";
  for (int row = 1; row <= 8; ++row) csv += fmt::format("\n0,{}", row % 2 == 0 ? row : -row);
  const Json figures = figures_in(csv);
  CHECK(figures["threshold"].is_null());
  CHECK(figures["rows_needed"] == 9);
  CHECK_THAT(findings_of(assess_text(csv)).back().sentences[0], Catch::Contains("at least 9 rows, and there are 8"));
  CHECK(figures_in(csv + "\n0,9")["threshold"] == 9);
  CHECK(figures_in(csv, {.alpha = 0.5})["threshold"] == 5);
}

TEST_CASE("coverage by distance shows what the absolute score hides") {
  const auto assessed = [](ScoreKind score) { return figures_in(ranging_rows(1), {.reading = {score}}); };
  const Json absolute = assessed(ScoreKind::kAbsolute);
  CHECK(absolute["coverage"]["by"] == "distance_mm");
  CHECK(absolute["coverage"]["groups"][0]["coverage"] == 1);
  CHECK(absolute["coverage"]["groups"][4]["coverage"] < 0.75);
  CHECK_THAT(findings_of(assess_text(ranging_rows(1), {.reading = {ScoreKind::kAbsolute}})).back().sentences.back(),
             Catch::Contains("falls short"));

  const Json normalised = assessed(ScoreKind::kNormalised);
  CHECK(normalised["threshold"].get<double>() == Approx(2 * 1.645).epsilon(0.05));
  for (const Json& group : normalised["coverage"]["groups"])
    CHECK(group["coverage"].get<double>() == Approx(0.9).margin(0.04));
  CHECK(assessed(ScoreKind::kQuantile)["threshold"] < 0);
}

TEST_CASE("adaptive conformal holds its coverage where a fixed threshold loses it") {
  planner::Random random(1);
  std::string csv = "prediction,truth";
  for (int row = 0; row < 4000; ++row) csv += fmt::format("\n0,{}", (1 + row / 1000.0) * random.normal());
  const Assessment assessment = assess_text(csv, {.adaptive = AdaptiveOptions()});
  CHECK(printed(assessment)["adaptive"]["coverage"].get<double>() == Approx(0.9).margin(0.01));
  CHECK(printed(assessment)["adaptive"]["fixed_coverage"] < 0.6);
  CHECK(assessment.fit().threshold == Approx(4.75 * 1.645).epsilon(0.15));
  CHECK_THAT(assessment_report(assessment, "t.csv"), Catch::Contains("Coverage along the stream"));
}

TEST_CASE("a saved fit repairs and covers new predictions") {
  const test::TempFolder folder;
  const auto saved = [&](const std::string& csv) {
    return load_fit(folder.write("fit.json", fit_document(assess_text(csv).fit()).json));
  };
  const SavedFit classes = saved(overconfident_rows("probability,label", as_probability));
  const std::string fresh = overconfident_rows("probability,label", as_probability, 2);
  CHECK(AppliedFit(classes, Table(fresh, "new.csv")).summary().coverage.value() == Approx(0.9).margin(0.03));

  const AppliedFit unlabelled(classes, Table("id,logit\n=cmd,8\nb,0\n", "new.csv"));
  CHECK(printed(unlabelled.columns())["probabilities"][0][1].get<double>() ==
        Approx(1 / (1 + std::exp(-8 / classes.classifier->temperature))));
  CHECK_THAT(unlabelled.csv(),
             Catch::StartsWith("id,probability,set") && Catch::Contains("'=cmd") && Catch::Contains("b,0.5,0|1"));
  CHECK_THROWS_WITH(AppliedFit(classes, Table("prob_a,prob_b\n1,0", "new.csv")), Catch::Contains("the fit's are"));

  const std::string new_ranges = ranging_rows(2);
  CHECK(AppliedFit(saved(ranging_rows(1)), Table(new_ranges, "new.csv")).summary().coverage.value() ==
        Approx(0.9).margin(0.03));
  CHECK(printed(AppliedFit(saved("prediction,truth\n1,2"), Table("prediction\n5", "new.csv")).columns())["upper"]
            .dump() == "[null]");
}

TEST_CASE("a fit of version 1 opens, and other files are refused by name") {
  const test::TempFolder folder;
  const std::string first =
      R"({"format": "leadline-assessment", "version": 1, "score": "normalised", "alpha": 0.1, "threshold": 2, "rows": 50})";
  const Json applied =
      printed(AppliedFit(load_fit(folder.write("fit.json", first)), Table("prediction,sd\n10,3", "new.csv")).columns());
  CHECK(applied["lower"][0] == 4);
  const auto refusal = [&](const char* key, const Json& value) {
    Json json = Json::parse(first);
    json[key] = value;
    load_fit(folder.write("fit.json", json.dump()));
  };
  CHECK_THROWS_WITH(refusal("version", 2), Catch::Contains("newer"));
  CHECK_THROWS_WITH(refusal("format", "other"), Catch::Contains("assess --save"));
  CHECK_THROWS_WITH(refusal("threshold", "2"), Catch::Contains("fit.json is damaged"));
}

TEST_CASE("the report shows class names as text") {
  const Assessment figures = assess_text("prob_<b>,prob_x,label\n0.6,0.4,<b>\n0.3,0.7,x", {.alpha = 0.5});
  CHECK_THAT(assessment_report(figures, "<i>.csv"),
             Catch::Contains("&lt;b&gt;") && !Catch::Contains("<b>") && !Catch::Contains("<i>"));
}

}  // namespace leadline
