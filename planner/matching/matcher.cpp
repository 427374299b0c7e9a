#include "planner/matching/matcher.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <stdexcept>

#include <boost/math/special_functions/erf.hpp>
#include <fmt/core.h>

#include "planner/numeric/parallel.hpp"

namespace leadline::planner {
namespace {

constexpr std::size_t kStrangerDraws = 40'000;

/// Of the rate that is asked for, thresholds aim at this share. The rest allows for their being estimated from few
/// identities, and with encoders other than the one in use.
constexpr double kShareOfRate = 0.5;

/// What training holds out of eight identities. With fewer, no rate can be promised.
constexpr std::size_t kFewestPairs = 7;

std::size_t pairs_among(std::size_t identities) { return identities * (identities - 1) / 2; }

/// Where a share lies among a ScoreTail's entries.
double place_of(double share) { return std::max(0.0, -std::log2(share) - 1); }

/// The score at a place, in standard deviations over √2, if scores were normal.
double normal_score(double place) { return boost::math::erfc_inv(std::exp2(-place)); }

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
  for (std::size_t draw = 0; draw < kStrangerDraws; ++draw) {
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

/// The score that a stranger seldom reaches against any identity of the gallery. Those identities are strangers to each
/// other, so where they make more pairs than training held out, they say more of the rare scores.
double stranger_threshold(const Matcher& matcher, const IdentityViews& gallery, std::span<const Embedding> views,
                          std::span<const LikelihoodRatio::Prepared> known, double rate) {
  const double share = rate / static_cast<double>(known.size());  // A stranger has a chance against each.
  const std::size_t pairs = std::min(pairs_among(known.size()), kStrangerDraws / 5);
  if (matcher.identity_pairs > 0 && std::max(pairs, matcher.identity_pairs) < kFewestPairs) {
    throw std::invalid_argument(
        "the matcher learnt from too few identities to keep a false-accept rate; train it on 8 or more, or better on "
        "dozens");
  }
  if (pairs <= std::max(matcher.identity_pairs, kFewestPairs))
    return matcher.strangers.at(share, matcher.identity_pairs);

  const LikelihoodRatio ratio(matcher.encoder.population);
  const PairSampler sampler(gallery.identities);
  Random random(1);
  std::vector<float> scores(std::min(kStrangerDraws, 50 * pairs));
  for (float& score : scores) {
    const auto [row, stranger] = sampler.different(random);
    score = static_cast<float>(ratio(ratio.prepare(views[row]), known[gallery.identities[stranger]]));
  }
  return std::max(matcher.strangers.at(share), ScoreTail::of(std::move(scores)).at(share, pairs));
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
  const double place = place_of(share);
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

double ScoreTail::at(double share, std::size_t identity_pairs) const {
  const double place = place_of(share);
  const double shown = std::max(1.0, std::floor(place_of(2 / std::max(1.0, static_cast<double>(identity_pairs)))));
  const double last = std::min(shown, static_cast<double>(scores.size() - 1)), first = std::max(0.0, last - 3);
  if (place <= last) return at(share);
  const double end = scores[static_cast<std::size_t>(last)], start = scores[static_cast<std::size_t>(first)];
  const double spread = (end - start) / (normal_score(last) - normal_score(first));
  return std::max(at(share), end + spread * (normal_score(place) - normal_score(last)));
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
  for (const IdentityFold& fold : folds)
    matcher.identity_pairs += pairs_among(group_rows(fold.held_out.identities).size());
  return matcher;
}

QueryAnswers query_gallery(const Matcher& matcher, const IdentityViews& gallery, const MatrixView& queries,
                           const QueryOptions& options) {
  check_query_options(options);
  const LikelihoodRatio ratio(matcher.encoder.population);
  const std::vector<Embedding> views = matcher.encoder.embed(gallery.matrix());
  const std::vector<Embedding> known = fuse_identities(views, gallery.identities);
  const auto prepared = ratio.prepare(known);
  const std::vector<Embedding> asked = matcher.encoder.embed(queries);

  const double rate = kShareOfRate * options.false_accept_rate;
  QueryAnswers answers{.same_above = stranger_threshold(matcher, gallery, views, prepared, rate)};
  answers.different_below = std::min(answers.same_above, -matcher.misses.at(rate));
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
