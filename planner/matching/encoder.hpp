#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "planner/matching/embeddings.hpp"
#include "planner/matching/space.hpp"
#include "planner/network/mlp.hpp"

namespace leadline::planner {

enum class MatchingMethod { kPfe, kDul, kDulRegression };

/// In the order of `MatchingMethod`.
inline constexpr std::array<std::string_view, 3> kMatchingMethodNames{"pfe", "dul", "dul_regression"};

/// Turns the user's vectors into Gaussian embeddings.
struct Encoder {
  MatchingMethod method = MatchingMethod::kPfe;
  MatchingSpace space;
  Weights weights;
  std::vector<float> population;  ///< The variance among identities, for each dimension.
  float good_information = 1;     ///< What a good training input tells about its identity, in nats.

  /// Its inputs are those of `head_inputs`, and its outputs those that the method's loss reads.
  [[nodiscard]] Mlp head() const;

  [[nodiscard]] std::vector<Embedding> embed(const MatrixView& vectors) const;
  /// The same for a few hundred rows that are already in `space`.
  [[nodiscard]] std::vector<Embedding> embed_coordinates(const MatrixView& coordinates) const;

  /// From 0 to 1: the share of a good input's information that this one holds.
  [[nodiscard]] double quality(const Embedding& embedding) const;
  /// For each row, without keeping the embeddings.
  [[nodiscard]] std::vector<float> qualities(const MatrixView& vectors) const;
};

/// For each row: its log energy in a few bands of dimensions, which shows damage whatever the identity, and then its
/// coordinates, scaled down so that the head leans on them less.
std::vector<float> head_inputs(const MatrixView& coordinates);

/// An input of lower quality holds less than this share of a good one's information, and is too poor to judge.
inline constexpr double kLeastQuality = 0.3;

/// `views` must hold two identities with two views each.
Encoder train_encoder(const IdentityViews& views, MatchingMethod method, Random random);

}  // namespace leadline::planner
