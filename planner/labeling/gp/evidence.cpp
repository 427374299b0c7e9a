#include "planner/labeling/gp/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "planner/labeling/gp/sites.hpp"

namespace leadline::planner {
namespace {

/// What is learnt, in logarithms, as offsets from the prior's centre: the variance, a stretch common to all features,
/// and then each feature's own.
using KernelOffsets = Eigen::ArrayXf;

LogitKernel kernel_at(const KernelOffsets& offsets) {
  const Eigen::Index width = offsets.size() - 2;
  const float usual_stretch = 0.5F / std::sqrt(static_cast<float>(width));
  return {10 * std::exp(offsets[0]), usual_stretch * (offsets[1] + offsets.tail(width)).exp()};
}

KernelOffsets evidence_gradient(const LogitKernel& kernel, const FloatMatrix& points, const FloatMatrix& covariance,
                                const Sites& sites) {
  KernelOffsets gradient(points.cols() + 2);
  const auto varying = covariance.array() - LogitKernel::kOffset;
  FloatMatrix pull = sites.evidence_slope().array() * varying;
  gradient[0] = pull.sum() / 2;
  // Stretching feature f changes an element by -2 (x_f - x'_f)² varying² / variance.
  pull.array() *= varying / kernel.variance;
  const Eigen::VectorXf totals = pull.rowwise().sum();
  const FloatMatrix pulled = times(pull, points) - totals.asDiagonal() * points;
  gradient.tail(points.cols()) = 2 * (points.array() * pulled.array()).colwise().sum();
  gradient[1] = gradient.tail(points.cols()).sum();
  return gradient;
}

/// Normal for the variance and the common stretch. A feature's own has heavy tails: most features matter about equally,
/// and a few may matter far more.
KernelOffsets prior_gradient(const KernelOffsets& offsets) {
  KernelOffsets gradient = -(3 + 1) * offsets / (3 * 0.7F * 0.7F + offsets.square());
  gradient[0] = -offsets[0] / (1.5F * 1.5F);
  gradient[1] = -offsets[1] / (1 * 1);
  return gradient;
}

LogitKernel climb_evidence(const Examples& examples) {
  const int kSteps = 20;
  const auto count = static_cast<Eigen::Index>(examples.rows.count);
  KernelOffsets offsets = KernelOffsets::Zero(static_cast<Eigen::Index>(examples.rows.width) + 2);
  KernelOffsets velocity = offsets;
  KernelOffsets squares = offsets;
  Sites sites(examples.labels, FloatMatrix::Zero(count, static_cast<Eigen::Index>(examples.classes)),
              Eigen::VectorXf::Constant(count, kernel_at(offsets).at_zero()));
  // The sites settle while the kernel moves, as each step of either needs the same inverse.
  for (int step = 0; step < kSteps; ++step) {
    const LogitKernel kernel = kernel_at(offsets);
    const FloatMatrix points = kernel.stretched(examples.rows);
    const FloatMatrix covariance = kernel.between(points, points);
    sites.condition(covariance);
    const KernelOffsets gradient = evidence_gradient(kernel, points, covariance, sites) + prior_gradient(offsets);
    sites.refine();
    if (step < 2) continue;
    squares = (0.7F * squares + 0.3F * gradient.square()).max(gradient.square() * 0.5F);
    velocity = 0.5F * velocity + 0.2F * gradient / (squares.sqrt() + 1);
    offsets += velocity * std::min(1.0F, static_cast<float>(kSteps - step) / 5);
    offsets[0] = std::min(offsets[0], 3.5F);  // Single precision cannot invert a steeper prior.
  }
  return kernel_at(offsets);
}

}  // namespace

LogitKernel learn_kernel(const Examples& examples, Random random) {
  // The cost is cubic in the rows, but fits grow rarer as labels gather, and can then afford more.
  const std::size_t most = std::clamp<std::size_t>(examples.rows.count / 4, 320, 512);
  if (examples.rows.count <= most) return climb_evidence(examples);

  std::vector<std::size_t> order(examples.rows.count);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  std::vector<float> rows;
  std::vector<int> labels;
  for (const std::size_t example : std::span(order).first(most)) {
    rows.insert(rows.end(), examples.rows[example].begin(), examples.rows[example].end());
    labels.push_back(examples.labels[example]);
  }
  return climb_evidence({Rows::of(rows, examples.rows.width), labels, examples.classes});
}

}  // namespace leadline::planner
