#pragma once

#include "planner/labeling/matrix.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {

/// The prior covariance of a class's logit: kOffset + variance / (1 + r²), where r is the distance after stretching.
/// This rational quadratic is a mixture of Gaussian kernels of many widths, so it fits both trends and detail.
struct LogitKernel {
  /// The variance of a constant, which takes up the classes' imbalance.
  static constexpr float kOffset = 2;

  float variance = 1;
  Eigen::RowVectorXf stretch;  ///< One over each feature's length scale: near zero for an irrelevant one.

  [[nodiscard]] float at_zero() const { return kOffset + variance; }
  [[nodiscard]] FloatMatrix stretched(Rows rows) const;
  /// Between each of `a` and each of `b`, both stretched.
  [[nodiscard]] FloatMatrix between(const FloatMatrix& a, const FloatMatrix& b) const;
};

/// Functions drawn from the prior, as sums of random Fourier features.
class PriorDraws {
 public:
  PriorDraws() = default;
  PriorDraws(const LogitKernel& kernel, Eigen::Index count, Random random);

  /// [draw][point], for stretched points.
  [[nodiscard]] FloatMatrix at(const FloatMatrix& points) const;

  void serialize(auto& archive) { archive(frequencies_, phases_, amplitudes_); }
  [[nodiscard]] bool has_shape(Eigen::Index draws, Eigen::Index features) const {
    return amplitudes_.rows() == draws && frequencies_.cols() == features && phases_.size() == kWaves &&
           frequencies_.rows() == kWaves && amplitudes_.cols() == kWaves;
  }

 private:
  static constexpr Eigen::Index kWaves = 128;

  FloatMatrix frequencies_;
  Eigen::VectorXf phases_;
  FloatMatrix amplitudes_;
};

/// Independent standard normal values.
FloatMatrix normal_matrix(Eigen::Index rows, Eigen::Index columns, Random& random);

}  // namespace leadline::planner
