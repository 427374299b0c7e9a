// What a matcher claims, by Monte Carlo on vectors that its independent Gaussians describe only roughly.
#include <algorithm>
#include <array>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "planner/matching/matcher.hpp"
#include "tests/support/claims.hpp"
#include "tests/support/identities.hpp"

namespace leadline::planner {
namespace {

const std::array<test::IdentityWorld::Options, 4> kIdentityWorlds{{
    {},
    {.width = 96, .factors = 48, .decay = 0.8, .pose = 0.5},
    {.families = 20},
    {.factors = 8, .decay = 0, .noise = 0.5, .uneven = 0.6},
}};

/// Means over matchers.
struct MatchRates {
  double strangers_accepted = 0;
  double known_accepted = 0;
  double known_called_different = 0;
};

double share_judged(const QueryAnswers& answers, MatchGrounds grounds) {
  return static_cast<double>(std::ranges::count(answers.rows, grounds, &QueryAnswer::grounds)) /
         static_cast<double>(answers.rows.size());
}

constexpr std::array<std::size_t, 3> kGallerySizes{1, 8, 100};

std::array<MatchRates, kGallerySizes.size()> measure_match_rates(std::size_t identities, int runs) {
  std::array<MatchRates, kGallerySizes.size()> rates;
  for (int run = 0; run < runs; ++run) {
    test::IdentityWorld world(kIdentityWorlds[run % kIdentityWorlds.size()], 10'000 * identities + run);
    const Matcher matcher = train_matcher(world.views(0, identities, 10), static_cast<MatchingMethod>(run % 3), run);
    const IdentityViews strangers = world.views(2000, 400, 1);
    for (std::size_t index = 0; index < rates.size(); ++index) {
      const std::size_t size = kGallerySizes[index];
      const IdentityViews gallery = world.views(1000, size, std::array{1, 4, 12, 2, 4}[run % 5]);
      const QueryAnswers known = query_gallery(matcher, gallery, world.views(1000, size, 200 / size).matrix(), {});
      rates[index].strangers_accepted +=
          share_judged(query_gallery(matcher, gallery, strangers.matrix(), {}), MatchGrounds::kSame) / runs;
      rates[index].known_accepted += share_judged(known, MatchGrounds::kSame) / runs;
      rates[index].known_called_different += share_judged(known, MatchGrounds::kDifferent) / runs;
    }
  }
  return rates;
}

TEST_CASE("A matcher trained on few identities accepts at most 1% of strangers, in a gallery of any size",
          "[matching]") {
  const auto [identities, runs, least_accepted] =
      GENERATE(table<std::size_t, int, double>({{8, 12, 0}, {24, 12, 0.3}, {80, 4, 0.6}}));
  const auto rates = measure_match_rates(identities, runs * test::claim_runs());
  for (std::size_t index = 0; index < rates.size(); ++index) {
    const auto& [strangers, known, different] = rates[index];
    fmt::print(
        "matching, {:2} identities, gallery of {:3}: strangers accepted {:.2f}%, known accepted {:.0f}%, known called "
        "different {:.2f}%\n",
        identities, kGallerySizes[index], 100 * strangers, 100 * known, 100 * different);
    CAPTURE(identities, kGallerySizes[index]);
    CHECK(strangers <= 0.01);
    CHECK(different <= 0.01);
    if (least_accepted > 0) CHECK(known >= least_accepted);
  }
}

TEST_CASE("A matcher trained on a handful of identities promises no rate", "[matching]") {
  test::IdentityWorld world({}, 1);
  const Matcher matcher = train_matcher(world.views(0, 7, 10), MatchingMethod::kPfe, 1);
  const IdentityViews gallery = world.views(1000, 4, 4);
  CHECK_THROWS_WITH(query_gallery(matcher, gallery, gallery.matrix(), {}), Catch::Contains("too few identities"));
}

}  // namespace
}  // namespace leadline::planner
