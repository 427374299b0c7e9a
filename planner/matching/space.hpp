#pragma once

#include <cstddef>
#include <vector>

#include "planner/matching/views.hpp"

namespace leadline::planner {

/// The fixed linear map in which a matcher works. Its coordinates are uncorrelated, as a variance for each dimension
/// assumes, and have unit variance over the training rows.
struct MatchingSpace {
  std::vector<float> centre;  ///< One for each input.
  std::vector<float> axes;    ///< Row-major, inputs x dimensions.

  [[nodiscard]] std::size_t inputs() const { return centre.size(); }
  [[nodiscard]] std::size_t dimensions() const { return axes.size() / centre.size(); }

  /// The variance along each axis, in the inputs' own units.
  [[nodiscard]] std::vector<float> axis_variances() const;

  /// Row-major, `dimensions()` to a row.
  [[nodiscard]] std::vector<float> coordinates(const MatrixView& vectors) const;
};

/// The principal axes of the vectors, largest first. Throws std::invalid_argument if all rows are equal.
MatchingSpace fit_matching_space(const IdentityViews& views, Random random);

}  // namespace leadline::planner
