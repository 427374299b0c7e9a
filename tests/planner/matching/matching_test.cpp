#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include <catch2/catch.hpp>

#include "planner/matching/evaluation.hpp"
#include "planner/matching/losses.hpp"
#include "planner/matching/matcher.hpp"
#include "tests/support/gradient.hpp"
#include "tests/support/identities.hpp"

namespace leadline::planner {
namespace {

double share_with(const QueryAnswers& answers, MatchGrounds grounds) {
  return static_cast<double>(std::ranges::count(answers.rows, grounds, &QueryAnswer::grounds)) /
         static_cast<double>(answers.rows.size());
}

}  // namespace

TEST_CASE("the mutual likelihood score, fusion and the likelihood ratio have their defining values") {
  const Embedding a{{0, 1}, {1, 0.5}};
  const Embedding b{{1, 3}, {1, 1.5}};
  CHECK(mutual_likelihood(a, b) == Approx(-3.781024));

  Embedding both;
  fuse_into(both, a);
  fuse_into(both, b);
  CHECK(both.mean == std::vector<float>{0.5, 1.5});
  CHECK(both.variance == std::vector<float>{0.5, 0.375});

  const Embedding population{{0, 0}, {2, 3}};
  const LikelihoodRatio ratio(population.variance);
  CHECK(ratio(ratio.prepare(a), ratio.prepare(b)) ==
        Approx(mutual_likelihood(a, b) + mutual_likelihood(both, population) - mutual_likelihood(a, population) -
               mutual_likelihood(b, population))
            .margin(1e-5));
}

TEST_CASE("matching losses have their defining values and gradients") {
  const std::vector<float> means{0, 1, 1, 3};
  CHECK(test::loss_value(pfe_loss({means.data(), 2, 2}), 2, {0, std::log(0.5F), 0, std::log(1.5F)}) ==
        Approx(3.781024));

  // With no sharpness the softmax loss is ln 2, which leaves the KL of μ = 1 and σ² = 0.25.
  const std::vector<int> identities{0, 1, 2, 2, 1, 0};
  const std::vector<float> outputs{std::log(0.25F), std::log(0.25F), 1, 0};
  const std::vector<float> centres{2, 0, -1, 1, 0.5, 0.5};

  CHECK(test::loss_value(dul_classification_loss({means.data(), 2, 2}, identities, 0), 1, outputs, {1, 1, -1, -1}) -
            std::log(2.0) ==
        Approx(0.01 * 0.818147).margin(1e-7));
  CHECK(test::loss_value(dul_regression_loss({means.data(), 2, 2}, identities, centres), 1, outputs) ==
        Approx(4 + std::log(0.25)));

  Random random(2);
  const auto values = test::normal_floats(12, random);
  const MatrixView coordinates{values.data(), 6, 2};
  CHECK(test::loss_gradient_error(pfe_loss(coordinates), 2) < 2e-3);
  CHECK(test::loss_gradient_error(dul_classification_loss(coordinates, identities, 3), 4, 6) < 2e-3);
  CHECK(test::loss_gradient_error(dul_classification_loss(coordinates, identities, 0), 4, 6) < 1e-2);
  CHECK(test::loss_gradient_error(dul_regression_loss(coordinates, identities, centres), 4) < 2e-3);
}

TEST_CASE("pair scores give AUC, true accepts and the equal error rate") {
  const PairScores scores({2, 3, 4, 5}, {0, 1, 2, 3.5});
  CHECK(scores.auc() == Approx(13.5 / 16));
  CHECK(scores.true_accepts(0.1) == 0.5);
  CHECK(scores.true_accepts(0.25) == 0.75);
  CHECK(scores.equal_error() == 0.25);
  CHECK(PairScores({1, 1}, {1, 1}).auc() == 0.5);
  CHECK(PairScores({1, 1}, {1, 1}).equal_error() == 0.5);
}

TEST_CASE("folds share no identity, and pairs are of the kind asked for") {
  IdentityViews views{1, {}, {0, 1, 2, 3, 4, 0, 1, 2, 3, 0}};
  views.vectors.assign(views.identities.begin(), views.identities.end());
  std::size_t held_out = 0;
  for (const IdentityFold& fold : fold_identities(views, Random(1))) {
    held_out += fold.held_out.size();
    CHECK(std::ranges::find_first_of(fold.training.vectors, fold.held_out.vectors) == fold.training.vectors.end());
  }
  CHECK(held_out == views.size());

  const PairSampler sampler(views.identities);
  Random random(1);
  std::set<std::pair<std::size_t, std::size_t>> same;
  std::set<std::pair<std::size_t, std::size_t>> different;
  for (int draw = 0; draw < 2000; ++draw) {
    const auto alike = sampler.same(random);
    const auto unlike = sampler.different(random);
    if (views.identities[alike.first] == views.identities[alike.second]) same.emplace(alike.first, alike.second);
    different.emplace(unlike.first, unlike.second);
  }
  CHECK(same.size() == 12);
  CHECK(different.size() == 90 - 12);
}

TEST_CASE("a matcher knows new identities, holds its false-accept rate, and will not judge poor inputs") {
  const auto method = GENERATE(MatchingMethod::kPfe, MatchingMethod::kDul, MatchingMethod::kDulRegression);
  CAPTURE(method);
  const Matcher matcher = train_matcher(test::half_degraded(test::gaussian_identities(150, 8, 24, 1)), method, 1);
  const IdentityViews gallery = test::gaussian_identities(20, 4, 24, 2);

  const IdentityViews known = test::gaussian_identities(20, 25, 24, 2);
  const QueryAnswers found = query_gallery(matcher, gallery, known.matrix(), {.false_accept_rate = 0.05});
  CHECK(share_with(found, MatchGrounds::kSame) > 0.8);
  CHECK(share_with(found, MatchGrounds::kDifferent) < 0.05);
  std::size_t wrong = 0;
  for (std::size_t row = 0; row < known.size(); ++row) {
    wrong +=
        found.rows[row].grounds == MatchGrounds::kSame && found.rows[row].best[0].identity != known.identities[row];
  }
  CHECK(wrong <= 2);

  const IdentityViews strangers = test::gaussian_identities(3000, 1, 24, 3);
  const QueryAnswers refused = query_gallery(matcher, gallery, strangers.matrix(), {.false_accept_rate = 0.05});
  CHECK(share_with(refused, MatchGrounds::kSame) < 0.065);
  CHECK(share_with(refused, MatchGrounds::kDifferent) > 0.1);

  const IdentityViews ruined = test::degraded(known, std::vector<double>(known.size(), 3));
  CHECK(share_with(query_gallery(matcher, gallery, ruined.matrix(), {}), MatchGrounds::kPoorInput) > 0.9);

  IdentityViews twins = gallery;
  twins.vectors.insert(twins.vectors.end(), gallery.vectors.begin(), gallery.vectors.end());
  for (const int identity : gallery.identities) twins.identities.push_back(identity + 20);
  CHECK(share_with(query_gallery(matcher, twins, known.matrix(), {}), MatchGrounds::kSame) == 0);
}

TEST_CASE("vectors wider than the matcher's space, with few rows, still match") {
  const Encoder encoder = train_encoder(test::gaussian_identities(20, 4, 600, 1), MatchingMethod::kPfe, Random(1));
  CHECK(encoder.space.dimensions() == 20);
  const LikelihoodRatio ratio(encoder.population);
  const auto views = ratio.prepare(encoder.embed(test::gaussian_identities(2, 2, 600, 1).matrix()));
  CHECK(ratio(views[0], views[2]) > 0);
  CHECK(ratio(views[0], views[1]) < 0);
}

}  // namespace leadline::planner
