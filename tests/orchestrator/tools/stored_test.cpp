// Files as the first release wrote them. The expected figures are what it printed.
#include <catch2/catch.hpp>

#include "orchestrator/api/codec.hpp"
#include "orchestrator/tools/assessment/saved_fit.hpp"
#include "orchestrator/tools/matching/matching.hpp"
#include "orchestrator/tools/simulation/results_file.hpp"
#include "tests/support/files.hpp"

namespace leadline {
namespace {

/// Every value of the stored file is written again.
void check_whole(const std::filesystem::path& file, const api::Document& rewritten) {
  const Json stored = Json::parse(test::read_file(file)).flatten();
  const Json again = Json::parse(rewritten.json).flatten();
  for (const auto& [key, value] : stored.items()) {
    CAPTURE(key);
    REQUIRE(again.contains(key));
    if (value.is_number_float()) {
      CHECK(again[key].get<double>() == Approx(value.get<double>()).epsilon(1e-9));
    } else {
      CHECK(again[key] == value);
    }
  }
}

TEST_CASE("A matcher of version 1 opens whole, and scores as it did") {
  const auto file = test::source("tests/stored/matcher-1.json");
  const MatcherFile matcher = load_matcher(file);
  check_whole(file, matcher_document(matcher));
  const Table gallery(
      "label,a,b,c,d\n"
      "mug-0,1.43,1.19,-0.02,-0.51\nmug-0,1.57,1.19,-0.20,-0.77\nmug-0,1.43,1.48,0.13,-0.96\n"
      "mug-1,-1.24,0.18,-1.37,-1.46\nmug-1,-1.29,0.01,-1.07,-1.43\nmug-1,-0.79,0.12,-0.76,-1.47\n",
      "gallery.csv");
  const Matches matches = query_tables(matcher, gallery, Table("a,b,c,d\n1.41,1.67,-0.02,-1.05\n", "queries.csv"), {});
  CHECK(matches.queries[0].best[0].identity == "mug-0");
  CHECK(matches.queries[0].best[0].score == Approx(4.01099).epsilon(1e-4));
  CHECK(matches.queries[0].best[1].score == Approx(-9.27618).epsilon(1e-4));
}

TEST_CASE("A saved assessment of version 1 opens whole") {
  const auto file = test::source("tests/stored/assessment-1.json");
  const SavedFit fit = load_fit(file);
  check_whole(file, fit_document(fit));
  const AppliedFit::Columns applied = AppliedFit(fit, Table("probability\n0.87\n0.88\n", "new.csv")).columns();
  CHECK(applied.sets == std::vector<std::vector<std::string>>{{"0", "1"}, {"1"}});
}

TEST_CASE("A simulation's results of version 1 open whole, give the same figures, and serve as a baseline") {
  const auto file = test::source("tests/stored/simulation-1.json");
  const simulation::Results saved = simulation::parse_results({test::read_file(file)}, file);
  check_whole(file, findings_document(simulation::Findings(saved)));
  CHECK(check_baseline(saved, saved, file).at(0).passed);
}

}  // namespace
}  // namespace leadline
