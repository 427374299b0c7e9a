#include "planner/labeling/gp/kernel.hpp"

#include <cmath>
#include <numbers>

namespace leadline::planner {

FloatMatrix LogitKernel::stretched(Rows rows) const { return as_matrix(rows).array().rowwise() * stretch.array(); }

FloatMatrix LogitKernel::between(const FloatMatrix& a, const FloatMatrix& b) const {
  FloatMatrix covariance = squared_distances(a, b);
  covariance = kOffset + variance / (1 + covariance.array());
  return covariance;
}

PriorDraws::PriorDraws(const LogitKernel& kernel, Eigen::Index count, Random random) {
  frequencies_ = normal_matrix(kWaves, kernel.stretch.size(), random);
  phases_.resize(kWaves);
  amplitudes_ = normal_matrix(count, kWaves, random);
  // 1 / (1 + r²) is the mean of exp(-g r²) over an exponential g, and that kernel's frequencies have variance 2g.
  for (Eigen::Index wave = 1; wave < kWaves; ++wave) {
    const double quantile = (static_cast<double>(wave) - 0.5) / (kWaves - 1);
    frequencies_.row(wave) *= static_cast<float>(std::sqrt(-2 * std::log(quantile)));
    phases_[wave] = static_cast<float>(random.uniform(0, 2 * std::numbers::pi));
    amplitudes_.col(wave) *= std::sqrt(2 * kernel.variance / (kWaves - 1));
  }
  // The first wave is the constant.
  frequencies_.row(0).setZero();
  phases_[0] = 0;
  amplitudes_.col(0) *= std::sqrt(LogitKernel::kOffset);
}

FloatMatrix PriorDraws::at(const FloatMatrix& points) const {
  FloatMatrix waves = times(frequencies_, points.transpose());
  waves.colwise() += phases_;
  waves = waves.array().cos();
  return times(amplitudes_, waves);
}

FloatMatrix normal_matrix(Eigen::Index rows, Eigen::Index columns, Random& random) {
  FloatMatrix values(rows, columns);
  for (float& value : std::span(values.data(), values.size())) value = static_cast<float>(random.normal());
  return values;
}

}  // namespace leadline::planner
