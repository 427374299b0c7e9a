#include "planner/matching/space.hpp"

#include <algorithm>
#include <stdexcept>

#include <Eigen/Eigenvalues>

namespace leadline::planner {
namespace {

using RowMajorFloats = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr Eigen::Index kMostDimensions = 512;

MatrixView view_of(const RowMajorFloats& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.rows()), static_cast<std::size_t>(matrix.cols())};
}

RowMajorFloats times(const MatrixView& a, const MatrixView& b) {
  RowMajorFloats product(a.rows, b.columns);
  gemm(a, b, product.data());
  return product;
}

/// `directions` are columns. Returns the combinations of them that `gram` makes orthonormal, by falling eigenvalue,
/// without those whose eigenvalue is lost in rounding.
RowMajorFloats whiten(const RowMajorFloats& directions, const RowMajorFloats& gram, Eigen::Index most) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(gram.cast<double>());
  const Eigen::ArrayXd values = solver.eigenvalues().reverse();
  const Eigen::Index kept = std::min(most, (values > 1e-5 * values[0]).count());
  const RowMajorFloats mixing =
      (solver.eigenvectors().rowwise().reverse().leftCols(kept) * values.head(kept).rsqrt().matrix().asDiagonal())
          .cast<float>();
  return times(view_of(directions), view_of(mixing));
}

/// Orthonormal columns that span nearly the largest principal axes. Solving for all of thousands would take minutes.
RowMajorFloats leading_subspace(const RowMajorFloats& rows, Random random) {
  if (rows.cols() <= kMostDimensions) return RowMajorFloats::Identity(rows.cols(), rows.cols());
  RowMajorFloats mixing(rows.rows(), kMostDimensions);
  for (float& weight : mixing.reshaped()) weight = static_cast<float>(random.normal());
  const RowMajorFloats sketch = times(view_of(rows).transposed(), view_of(mixing));
  return whiten(sketch, times(view_of(sketch).transposed(), view_of(sketch)), kMostDimensions);
}

}  // namespace

std::vector<float> MatchingSpace::coordinates(const MatrixView& vectors) const {
  std::vector<float> centred(vectors.rows * inputs());
  for (std::size_t row = 0; row < vectors.rows; ++row) {
    for (std::size_t k = 0; k < inputs(); ++k)
      centred[row * inputs() + k] = vectors.data[row * vectors.row_step + k] - centre[k];
  }
  std::vector<float> projected(vectors.rows * dimensions());
  gemm({centred.data(), vectors.rows, inputs()}, {axes.data(), inputs(), dimensions()}, projected.data());
  // A wild input is then merely poor, and cannot overflow a score.
  for (float& value : projected) value = std::abs(value) < 1e3F ? value : 1e3F;
  return projected;
}

std::vector<float> MatchingSpace::axis_variances() const {
  const Eigen::RowVectorXf variances =
      RowMajorFloats::Map(axes.data(), inputs(), dimensions()).colwise().squaredNorm().cwiseInverse();
  return {variances.begin(), variances.end()};
}

MatchingSpace fit_matching_space(const IdentityViews& views, Random random) {
  RowMajorFloats rows = RowMajorFloats::Map(views.vectors.data(), views.size(), views.width);
  const Eigen::RowVectorXf centre = rows.cast<double>().colwise().mean().cast<float>();
  rows.rowwise() -= centre;
  const Eigen::ArrayXd variances = rows.cast<double>().array().square().colwise().mean();
  if (variances.maxCoeff() == 0)
    throw std::invalid_argument("every row holds the same vector, so nothing tells identities apart");
  // Halfway to standardised: one large input does not drown the rest, and a nearly constant one is not blown up.
  const Eigen::VectorXf gains = (variances + variances.mean()).rsqrt().cast<float>();
  rows *= gains.asDiagonal();

  const RowMajorFloats subspace = leading_subspace(rows, random);
  const RowMajorFloats inside = times(view_of(rows), view_of(subspace));
  RowMajorFloats covariance = times(view_of(inside).transposed(), view_of(inside)) / rows.rows();
  // With few rows for each axis, the smallest variances are far too small for new rows.
  const RowMajorFloats axes =
      gains.asDiagonal() * whiten(subspace, covariance, std::max<Eigen::Index>(rows.rows() / 4, 2));
  return {{centre.begin(), centre.end()}, {axes.data(), axes.data() + axes.size()}};
}

}  // namespace leadline::planner
