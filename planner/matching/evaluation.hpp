#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "planner/matching/views.hpp"

namespace leadline::planner {

inline constexpr std::array kFalseAcceptRates{0.001, 0.01, 0.1};
inline constexpr std::array kSetAsideShares{0.0, 0.1, 0.2, 0.3, 0.4, 0.5};

/// Scores of pairs of one identity, and of two.
class PairScores {
 public:
  /// Neither may be empty.
  PairScores(std::vector<float> same, std::vector<float> different);

  /// The chance that a pair of one identity outscores a pair of two. A tie counts half.
  [[nodiscard]] double auc() const;
  /// The share of same pairs above the lowest threshold that lets through at most that share of different pairs.
  [[nodiscard]] double true_accepts(double false_accept_rate) const;
  /// The error rate at the threshold where false accepts and false rejects are equally common.
  [[nodiscard]] double equal_error() const;

 private:
  std::vector<float> same_;
  std::vector<float> different_;
};

/// Means over the folds.
struct MethodFigures {
  std::string_view name;
  double auc = 0;
  std::array<double, kFalseAcceptRates.size()> true_accepts{};
  /// The equal error rate with each of `kSetAsideShares` of the worst inputs set aside. Cosine knows no quality, and
  /// has the first alone.
  std::vector<double> errors;
  /// Of the mutual likelihood score before it is set against chance.
  std::optional<double> plain_score_auc;
};

struct MatchingEvaluation {
  std::size_t folds = 0;
  /// "cosine", "cosine_centred" (about the training rows' mean), then each of `kMatchingMethodNames`.
  std::vector<MethodFigures> methods;
};

/// Trains on some identities and scores pairs among the others, the same pairs for every method, fold by fold.
MatchingEvaluation evaluate_matching(const IdentityViews& views, std::uint64_t seed);

}  // namespace leadline::planner
