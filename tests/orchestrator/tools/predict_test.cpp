#include "orchestrator/tools/predict.hpp"

#include <catch2/catch.hpp>

#include "orchestrator/api/codec.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline {
namespace {

/// A real lab, behind a limit that is quick to reach.
struct LimitedLab : Operations {
  std::any perform(Call call) override {
    if (std::any_cast<const api::Predict&>(call.arguments).features->size() > max_rows)
      throw too_large("Too many rows.");
    return lab.lab->perform(std::move(call));
  }

  test::TestLab lab{test::labeling_study()};
  std::size_t max_rows = 1000;
};

TEST_CASE("Rows that one call may not take are predicted in parts, alike") {
  LimitedLab limited;
  limited.lab.send_table("items", "id,x,label\na,0,fail\nb,9,success\nc,20,fail\nd,5,\n");
  std::vector<float> features(23);
  for (std::size_t row = 0; row < features.size(); ++row) features[row] = static_cast<float>(row);
  const auto predicted = [&] { return api::to_json(predict_in_parts(limited, "s", planner::Rows::of(features, 1))); };
  const Json whole = predicted();
  CHECK(whole["verdict"].size() == 23);
  limited.max_rows = 7;
  CHECK(predicted() == whole);
  limited.max_rows = 0;
  CHECK_THROWS_AS(predicted(), Refusal);
}

}  // namespace
}  // namespace leadline
