#include "orchestrator/tools/matching/matching.hpp"

#include <catch2/catch.hpp>

#include "orchestrator/api/codec.hpp"
#include "planner/matching/evaluation.hpp"
#include "tests/support/files.hpp"
#include "tests/support/identities.hpp"

namespace leadline {

TEST_CASE("with half of the real inputs degraded, PFE and DUL beat cosine, and quality falls as inputs degrade",
          "[real-data]") {
  const auto [name, identity] = GENERATE(table<const char*, const char*>({{"biotac", "object"}, {"digits", "label"}}));
  const auto path = test::real_data(std::string("pools/") + name + ".csv");
  const std::string bytes = test::read_file(path);
  const planner::IdentityViews clean = read_vectors(Table(bytes, name), {identity}).views;
  const planner::IdentityViews mixed = test::half_degraded(clean);

  const auto methods = planner::evaluate_matching(mixed, 1).methods;
  REQUIRE(methods[0].name == "cosine");
  for (std::size_t method = 0; method < planner::kMatchingMethodNames.size(); ++method) {
    const planner::MethodFigures& figures = methods[method + 2];
    CAPTURE(name, figures.name);
    CHECK(figures.auc > methods[0].auc + 0.02);

    const auto qualities = test::held_out_qualities(clean, static_cast<planner::MatchingMethod>(method));
    for (std::size_t level = 1; level < qualities.size(); ++level)
      CHECK(qualities[level] < qualities[level - 1] - 0.02);
  }
}

TEST_CASE("a vector is made of the columns of numbers alone") {
  const Table table("id,person,label,object,camera,a,b\n1,7,0,3,left,0.5,1\n2,8,1,3,left,1.5,2\n3,7,1,4,right,2.5,3",
                    "t.csv");
  const VectorTable read = read_vectors(table, {"person"});
  CHECK(read.columns.features == std::vector<std::string>{"a", "b"});
  CHECK(read.views.identities == std::vector{0, 1, 0});
  CHECK(read_vectors(table, {"object", {"b"}}).views.vectors == std::vector<float>{1, 2, 3});
  CHECK(read_vectors(Table(R"({"label": "a", "v": [1, 2], "t": 5})", "t.jsonl"), {"label", {"v"}}).views.width == 2);

  CHECK(read_vectors(Table("label,a\nmug 1,1\n Mug\u00a01,2", "t.csv"), {}).identities.size() == 1);

  CHECK_THROWS_WITH(read_vectors(table, {"who"}), Catch::Contains("--identity"));
  CHECK_THROWS_WITH(read_vectors(Table("label,a\nx,1\ny,\nz,3", "t.csv"), {}), Catch::Contains("line 3"));
  CHECK_THROWS_WITH(read_vectors(Table("label,a\nx,1\n,2", "t.csv"), {}), Catch::Contains("identity is missing"));
  CHECK_THROWS_WITH(evaluate_on_table(table, {}, 1), Catch::Contains("t.csv") && Catch::Contains("--identity"));
  CHECK_THROWS_WITH(evaluate_on_table(Table("label,a\n1,5\n1,5\n2,5\n2,5\n3,5\n3,5\n4,5\n4,5", "t.csv"), {}, 1),
                    Catch::Contains("same vector"));
}

TEST_CASE("a matcher answers the same after it is stored, and a damaged one is refused") {
  const std::string training = test::views_csv(test::gaussian_identities(40, 6, 12, 1, 0.3));
  const MatcherFile trained =
      train_on_table(Table(training, "train.csv"), {}, planner::MatchingMethod::kDulRegression, 1).file;
  const api::Document stored = matcher_document(trained);

  const std::string gallery = test::views_csv(test::gaussian_identities(3, 3, 12, 2, 0.3));
  planner::IdentityViews asked = test::gaussian_identities(3, 1, 12, 2, 0.2);
  asked.vectors.back() = 1e12F;
  const std::string queries = test::views_csv(asked);
  const auto answer = [&](const MatcherFile& file) {
    return query_tables(file, Table(gallery, "g.csv"), Table(queries, "q.csv"), {});
  };
  const Matches matches = answer(parse_matcher(stored, "m.json"));
  const Json reply = api::to_json(matches);
  CHECK(reply == api::to_json(answer(trained)));
  CHECK(reply["queries"][1]["verdict"] == "same");
  CHECK(reply["queries"][1]["best"][0]["identity"] == "mug-1");
  CHECK(reply["queries"][2]["verdict"] == "cannot tell");
  CHECK_THAT(matches_csv(matches), Catch::Contains("view-1,same,"));

  for (const char* key : {"features", "centre", "axes", "weights", "population"}) {
    Json damaged = Json::parse(stored.json);
    damaged[key].erase(0);
    CHECK_THROWS_WITH(parse_matcher({damaged.dump()}, "m.json"), Catch::Contains("m.json is damaged"));
  }
}

}  // namespace leadline
