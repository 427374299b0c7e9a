#include "planner/matching/matcher.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <stdexcept>

#include <fmt/core.h>

#include "planner/numeric/parallel.hpp"

namespace leadline::planner {
namespace {

/// Scores on held-out identities. A gallery may hold one view of an identity or many, and their scores differ.
struct HeldOutScores {
  struct Kind {
    std::vector<float> strangers;
    std::vector<float> misses;
  };
  Kind one_view;
  Kind fused;
};

HeldOutScores score_held_out(const Encoder& encoder, const IdentityViews& views, Random random) {
  const LikelihoodRatio ratio(encoder.population);
  const std::vector<Embedding> embeddings = encoder.embed(views.matrix());
  const auto singles = ratio.prepare(embeddings);

  // Each identity's views are fused in two halves, so that a view can meet a half that does not hold it.
  std::vector<Embedding> halves(2 * (std::ranges::max(views.identities) + std::size_t{1}));
  std::vector<std::size_t> half_of(views.size());
  for (const auto& rows : group_rows(views.identities)) {
    for (std::size_t index = 0; index < rows.size(); ++index) {
      half_of[rows[index]] = 2 * static_cast<std::size_t>(views.identities[rows[index]]) + index % 2;
      fuse_into(halves[half_of[rows[index]]], embeddings[rows[index]]);
    }
    if (rows.size() == 1) halves[half_of[rows[0]] + 1] = embeddings[rows[0]];
  }
  const auto fused = ratio.prepare(halves);

  const PairSampler pairs(views.identities);
  HeldOutScores scores;
  for (std::size_t draw = 0; draw < 40'000; ++draw) {
    const auto [row, stranger] = pairs.different(random);
    scores.one_view.strangers.push_back(static_cast<float>(ratio(singles[row], singles[stranger])));
    scores.fused.strangers.push_back(static_cast<float>(ratio(singles[row], fused[half_of[stranger]])));
    if (draw % 8 != 0) continue;
    const auto [first, second] = pairs.same(random);
    scores.one_view.misses.push_back(static_cast<float>(-ratio(singles[first], singles[second])));
    scores.fused.misses.push_back(static_cast<float>(-ratio(singles[first], fused[half_of[first] ^ 1])));
  }
  return scores;
}

/// Over all folds, and for whichever kind of gallery is worse.
ScoreTail worse_tail(const std::vector<HeldOutScores>& folds, std::vector<float> HeldOutScores::Kind::* which) {
  const auto tail = [&](HeldOutScores::Kind HeldOutScores::* kind) {
    std::vector<float> all;
    for (const HeldOutScores& fold : folds)
      all.insert(all.end(), (fold.*kind.*which).begin(), (fold.*kind.*which).end());
    return ScoreTail::of(std::move(all));
  };
  ScoreTail worse = tail(&HeldOutScores::one_view);
  std::ranges::transform(worse.scores, tail(&HeldOutScores::fused).scores, worse.scores.begin(), std::ranges::max);
  return worse;
}

void check_query_options(const QueryOptions& options) {
  if (!(options.false_accept_rate > 0 && options.false_accept_rate <= 0.5)) {
    throw std::invalid_argument(
        fmt::format("the false-accept rate is {}, but must be above 0 and at most 0.5", options.false_accept_rate));
  }
  if (!(options.least_quality >= 0 && options.least_quality <= 1)) {
    throw std::invalid_argument(fmt::format("the least quality is {}, but must be from 0 to 1", options.least_quality));
  }
}

MatchGrounds match_grounds(const QueryAnswer& answer, const QueryAnswers& limits, double least_quality) {
  if (answer.quality < least_quality) return MatchGrounds::kPoorInput;
  const double best = answer.best[0].score;
  if (best <= limits.same_above) {
    return best < limits.different_below ? MatchGrounds::kDifferent : MatchGrounds::kBetweenThresholds;
  }
  const bool rivalled = answer.best.size() > 1 && best - answer.best[1].score < std::numbers::ln10;
  return rivalled ? MatchGrounds::kTwoAlike : MatchGrounds::kSame;
}

}  // namespace

ScoreTail ScoreTail::of(std::vector<float> sample) {
  std::ranges::sort(sample, std::greater());
  ScoreTail tail;
  for (std::size_t beyond = sample.size() / 2; beyond >= 10; beyond /= 2) tail.scores.push_back(sample[beyond]);
  return tail;
}

double ScoreTail::at(double share) const {
  const double place = std::max(0.0, -std::log2(share) - 1);
  const std::size_t last = scores.size() - 1;
  if (const auto below = static_cast<std::size_t>(place); below < last) {
    return std::lerp(scores[below], scores[below + 1], place - static_cast<double>(below));
  }
  // A true likelihood ratio doubles each time that the share of strangers halves, which is the least slope allowed.
  const std::size_t middle = last / 2;
  const double slope =
      std::max(std::numbers::ln2, (scores[last] - scores[middle]) / static_cast<double>(last - middle));
  return scores[last] + slope * (place - static_cast<double>(last));
}

Matcher train_matcher(const IdentityViews& views, MatchingMethod method, std::uint64_t seed) {
  const Random random(seed);
  const std::vector<IdentityFold> folds = fold_identities(views, random.fork(0));
  Matcher matcher;
  std::vector<HeldOutScores> scores(folds.size());
  parallel_for(folds.size() + 1, [&](std::size_t task) {
    const Random own = random.fork(task + 1);
    const Encoder encoder = train_encoder(task == 0 ? views : folds[task - 1].training, method, own);
    if (task == 0) {
      matcher.encoder = encoder;
    } else {
      scores[task - 1] = score_held_out(encoder, folds[task - 1].held_out, own.fork(9));
    }
  });
  matcher.strangers = worse_tail(scores, &HeldOutScores::Kind::strangers);
  matcher.misses = worse_tail(scores, &HeldOutScores::Kind::misses);
  return matcher;
}

QueryAnswers query_gallery(const Matcher& matcher, const IdentityViews& gallery, const MatrixView& queries,
                           const QueryOptions& options) {
  check_query_options(options);
  const LikelihoodRatio ratio(matcher.encoder.population);
  const std::vector<Embedding> known = fuse_identities(matcher.encoder.embed(gallery.matrix()), gallery.identities);
  const auto prepared = ratio.prepare(known);
  const std::vector<Embedding> asked = matcher.encoder.embed(queries);

  // A stranger has a chance against every identity, so each gets its share of the rate.
  QueryAnswers answers{.same_above =
                           matcher.strangers.at(options.false_accept_rate / static_cast<double>(known.size()))};
  answers.different_below = std::min(answers.same_above, -matcher.misses.at(options.false_accept_rate));
  answers.rows.resize(asked.size());
  parallel_for(asked.size(), [&](std::size_t row) {
    const auto query = ratio.prepare(asked[row]);
    std::vector<QueryAnswer::Candidate> all(known.size());
    for (std::size_t k = 0; k < all.size(); ++k) all[k] = {static_cast<int>(k), ratio(query, prepared[k])};
    QueryAnswer& answer = answers.rows[row];
    answer.best.resize(std::min(all.size(), std::max<std::size_t>(options.best, 2)));
    std::ranges::partial_sort_copy(all, answer.best, std::greater(), &QueryAnswer::Candidate::score,
                                   &QueryAnswer::Candidate::score);
    answer.quality = matcher.encoder.quality(asked[row]);
    answer.grounds = match_grounds(answer, answers, options.least_quality);
    answer.best.resize(std::min(all.size(), options.best));
    for (auto& candidate : answer.best)
      candidate.mutual_likelihood = mutual_likelihood(asked[row], known[candidate.identity]);
  });
  return answers;
}

}  // namespace leadline::planner
