#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "planner/numeric/gemm.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {

/// Vectors from the user's own network, each a view of one identity.
struct IdentityViews {
  std::size_t width = 0;
  std::vector<float> vectors;   ///< Row-major and finite.
  std::vector<int> identities;  ///< From 0.

  [[nodiscard]] std::size_t size() const { return identities.size(); }
  [[nodiscard]] MatrixView matrix() const { return {vectors.data(), size(), width}; }
  [[nodiscard]] std::span<const float> row(std::size_t index) const { return {&vectors[index * width], width}; }
};

/// The rows of each identity.
using RowGroups = std::vector<std::vector<std::size_t>>;

RowGroups group_rows(std::span<const int> identities);

/// The rows of `groups`, with the identities numbered again from 0.
IdentityViews select_views(const IdentityViews& views, const RowGroups& groups);

/// A split by identity: none is on both sides.
struct IdentityFold {
  IdentityViews training;
  IdentityViews held_out;
};

/// With two or more views each: two to train on, and two to hold out.
inline constexpr std::ptrdiff_t kFewestIdentities = 4;

/// Two or three folds, such that each identity is held out once. `views` must hold `kFewestIdentities`.
std::vector<IdentityFold> fold_identities(const IdentityViews& views, Random random);

/// Draws pairs of distinct rows. The first of a pair is uniform among the rows that have such a partner.
class PairSampler {
 public:
  struct Pair {
    std::size_t first;
    std::size_t second;
  };

  /// `identities` must outlive it, and hold two identities, of which one has two views if `same` is called.
  explicit PairSampler(std::span<const int> identities);

  Pair same(Random& random) const;
  Pair different(Random& random) const;

 private:
  std::span<const int> identities_;
  std::vector<std::size_t> sorted_;    ///< Rows, by identity.
  std::vector<std::size_t> starts_;    ///< Of each identity in `sorted_`, and the end.
  std::vector<std::size_t> pairable_;  ///< Places in `sorted_` of identities with several views.
};

}  // namespace leadline::planner
