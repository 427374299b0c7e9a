#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "planner/matching/encoder.hpp"

namespace leadline::planner {

/// The upper tail of a set of scores: entry k is the score that a share 2^-(k + 1) of them exceed.
struct ScoreTail {
  std::vector<float> scores;

  /// Goes as far out as leaves ten scores beyond. Takes at least 80.
  static ScoreTail of(std::vector<float> sample);

  /// The score that this share exceeds. Past the last entry, the tail is taken to be exponential.
  [[nodiscard]] double at(double share) const;

  /// The same for scores among only this many pairs of identities. However many views those have, they show nothing
  /// rarer than a look-alike pair or two, so from there on the tail is taken to be normal.
  [[nodiscard]] double at(double share, std::size_t identity_pairs) const;
};

/// An encoder, and how it scores identities that it was not trained on.
struct Matcher {
  Encoder encoder;
  ScoreTail strangers;             ///< Of pairs of two identities.
  ScoreTail misses;                ///< Of pairs of one identity, negated.
  std::size_t identity_pairs = 0;  ///< Behind `strangers`. Zero where it is not known, which counts as very few.
};

/// The encoder learns from all identities, and the tails come from encoders that each left some out.
Matcher train_matcher(const IdentityViews& views, MatchingMethod method, std::uint64_t seed);

struct QueryOptions {
  /// The most that a stranger's chance may be of being called the same as any identity in the gallery. It also bounds
  /// the chance that a known identity is called different.
  double false_accept_rate = 0.01;
  double least_quality = kLeastQuality;
  std::size_t best = 3;  ///< How many identities to return.
};

enum class MatchGrounds { kSame, kDifferent, kPoorInput, kTwoAlike, kBetweenThresholds };

struct QueryAnswer {
  struct Candidate {
    int identity = 0;
    double score = 0;  ///< By `LikelihoodRatio`.
    double mutual_likelihood = 0;
  };

  MatchGrounds grounds = MatchGrounds::kPoorInput;
  double quality = 0;
  std::vector<Candidate> best;  ///< Best first.
};

struct QueryAnswers {
  double same_above = 0;
  double different_below = 0;
  std::vector<QueryAnswer> rows;
};

/// Compares each row of `queries` with each identity of `gallery`, whose views are fused. Throws
/// std::invalid_argument for options out of range, and where matcher and gallery both have too few identities to set a
/// threshold.
QueryAnswers query_gallery(const Matcher& matcher, const IdentityViews& gallery, const MatrixView& queries,
                           const QueryOptions& options);

}  // namespace leadline::planner
