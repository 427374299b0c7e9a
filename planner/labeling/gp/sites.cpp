#include "planner/labeling/gp/sites.hpp"

#include <cmath>
#include <numbers>

namespace leadline::planner {
namespace {

/// The inverse of the Cholesky factor of a matrix whose eigenvalues are at least 1. By halves, so that nearly all the
/// work is in `gemm`, which is several times faster than Eigen's factorisation built for any x86-64.
FloatMatrix inverse_factor(const FloatMatrix& matrix) {
  const Eigen::Index size = matrix.rows();
  FloatMatrix result = FloatMatrix::Zero(size, size);
  if (size <= 16) {
    for (Eigen::Index row = 0; row < size; ++row) {
      const auto above = result.topLeftCorner(row, row);
      const Eigen::RowVectorXf factor = matrix.row(row).head(row).lazyProduct(above.transpose());
      result(row, row) = 1 / std::sqrt(std::max(matrix(row, row) - factor.squaredNorm(), 1.0F));
      result.row(row).head(row) = -result(row, row) * factor.lazyProduct(above).eval();
    }
    return result;
  }
  const Eigen::Index top = (size + 31) / 32 * 16;
  const Eigen::Index bottom = size - top;
  const FloatMatrix upper = inverse_factor(matrix.topLeftCorner(top, top));
  const FloatMatrix link = times(upper, matrix.topRightCorner(top, bottom));
  const FloatMatrix lower = inverse_factor(matrix.bottomRightCorner(bottom, bottom) - times(link.transpose(), link));
  result.topLeftCorner(top, top) = upper;
  result.bottomRightCorner(bottom, bottom) = lower;
  result.bottomLeftCorner(bottom, top) = -times(lower, times(link.transpose(), upper));
  return result;
}

}  // namespace

float flattening(float variance) { return 1 / std::sqrt(1 + std::numbers::pi_v<float> / 4 * variance); }

Sites::Sites(std::span<const int> labels, FloatMatrix prior_mean, const Eigen::VectorXf& prior_variance)
    : precision(Eigen::VectorXf::Zero(prior_variance.size())),
      labels_(labels),
      prior_mean_(std::move(prior_mean)),
      readings_(prior_mean_),
      cavity_mean_(prior_mean_),
      cavity_variance_(prior_variance),
      directions_(prior_variance.size()) {
  match(1);
}

void Sites::condition(const FloatMatrix& covariance) {
  const Eigen::VectorXf root = precision.cwiseSqrt();
  FloatMatrix scaled = root.asDiagonal() * covariance * root.asDiagonal();
  scaled.diagonal().array() += 1;
  const FloatMatrix factor = inverse_factor(scaled) * root.asDiagonal();
  inverse = times(factor.transpose(), factor);
  weights = times(inverse, FloatMatrix(readings_ - prior_mean_));

  const Eigen::VectorXf held_out_variance = inverse.diagonal().cwiseInverse();
  cavity_mean_ = readings_ - held_out_variance.asDiagonal() * weights;
  cavity_variance_ = (held_out_variance - precision.cwiseInverse()).cwiseMax(0.0F);
}

// All sites move at once, and full steps would overshoot.
void Sites::refine() { match(0.6F); }

void Sites::match(float step) {
  constexpr float kLeastCurvature = 0.004F;  // Keeps a site's noise finite.
  const FloatMatrix probabilities = held_out();
  for (Eigen::Index row = 0; row < probabilities.rows(); ++row) {
    const auto p = probabilities.row(row).array();
    const float scale = flattening(cavity_variance_[row]);
    const float curvature = std::max(2 * (p * (1 - p)).maxCoeff(), kLeastCurvature);
    directions_[row] = std::max((1 - p.square().sum()) / curvature, 1.0F);

    Eigen::RowVectorXf surprise = -p;
    surprise[labels_[row]] += 1;
    const Eigen::RowVectorXf reading = cavity_mean_.row(row) + surprise / (scale * curvature);
    const float added = step / (1 / (scale * scale * curvature) - cavity_variance_[row]);
    precision[row] = (1 - step) * precision[row] + added;
    readings_.row(row) += added / precision[row] * (reading - readings_.row(row));
  }
}

FloatMatrix Sites::held_out() const {
  FloatMatrix probabilities(cavity_mean_.rows(), cavity_mean_.cols());
  for (Eigen::Index row = 0; row < probabilities.rows(); ++row) {
    const auto mean = cavity_mean_.row(row).array();
    probabilities.row(row) = ((mean - mean.maxCoeff()) * flattening(cavity_variance_[row])).max(-30.0F).exp();
    probabilities.row(row) /= probabilities.row(row).sum();
  }
  return probabilities;
}

FloatMatrix Sites::evidence_slope() const {
  const Eigen::VectorXf root = directions_.cwiseSqrt();
  FloatMatrix slope = times(weights, weights.transpose());
  slope -= root.asDiagonal() * inverse * root.asDiagonal();
  return slope;
}

}  // namespace leadline::planner
