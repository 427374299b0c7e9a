#include "planner/labeling/spacing.hpp"

#include <algorithm>
#include <cmath>

#include "planner/labeling/distance.hpp"
#include "planner/labeling/matrix.hpp"

namespace leadline::planner {

Spacing::Spacing(Rows rows, Rows labelled, Rows lent)
    : rows_(rows), labelled_(labelled), to_awaited_(nearest_squared(rows, lent)) {}

float Spacing::to_labelled(std::size_t row) {
  if (to_labelled_.empty()) to_labelled_ = nearest_squared(rows_, labelled_);
  return to_labelled_[row];
}

void Spacing::await(std::size_t row) {
  const auto rows = as_matrix(rows_);
  for (Eigen::Index other = 0; other < rows.rows(); ++other) {
    const float square = (rows.row(other) - rows.row(static_cast<Eigen::Index>(row))).squaredNorm();
    to_awaited_[other] = std::min(to_awaited_[other], square);
  }
}

double Spacing::freshness(std::size_t row) {
  if (to_awaited_[row] == 0) return 0;
  if (std::isinf(to_awaited_[row])) return 1;
  return to_awaited_[row] >= to_labelled(row) ? 1 : std::sqrt(to_awaited_[row] / to_labelled(row));
}

double Spacing::isolation(std::size_t row) {
  const float square = std::min(to_labelled(row), to_awaited_[row]);
  return std::isfinite(square) ? std::sqrt(square) : 1;
}

std::vector<float> Spacing::reach(std::span<const float> weights) {
  const Rows leading = rows_.slice(0, std::min<std::size_t>(rows_.count, 256));
  if (from_leading_.empty()) {
    const FloatMatrix squares = squared_distances(as_matrix(leading), as_matrix(rows_));
    from_leading_.assign(squares.data(), squares.data() + squares.size());
  }
  const auto squares = as_matrix(Rows::of(from_leading_, rows_.count));
  Eigen::RowVectorXf sums = Eigen::RowVectorXf::Zero(squares.cols());
  for (Eigen::Index row = 0; row < squares.rows(); ++row) {
    const float gap = std::min(to_labelled(row), to_awaited_[row]);
    if (gap > 1e-12F) sums.array() += weights[row] * (1 - squares.row(row).array() * (1 / gap)).max(0.0F);
  }
  return {sums.begin(), sums.end()};
}

}  // namespace leadline::planner
