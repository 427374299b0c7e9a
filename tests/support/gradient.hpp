#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "planner/network/training.hpp"

namespace leadline::test {

using Differentiable = std::function<double(std::span<const float> parameters, std::span<float> gradient)>;

/// How far the written gradient is from central differences, as a share of its length.
inline double gradient_error(const Differentiable& function, std::vector<float> at) {
  constexpr float kNudge = 1e-3F;
  std::vector<float> gradient(at.size());
  std::vector<float> unused(at.size());
  function(at, gradient);
  double error = 0;
  double length = 0;
  for (std::size_t index = 0; index < at.size(); ++index) {
    const float centre = at[index];
    at[index] = centre + kNudge;
    const double above = function(at, unused);
    at[index] = centre - kNudge;
    const double numerical = (above - function(at, unused)) / (2 * kNudge);
    at[index] = centre;
    error += std::pow(numerical - gradient[index], 2);
    length += numerical * numerical;
  }
  return std::sqrt(error / length);
}

inline std::vector<float> normal_floats(std::size_t count, planner::Random& random) {
  return planner::draw_weights(std::vector<float>(count, 1), random);
}

/// The same for a loss on six rows, through a small network of `outputs` outputs and in `own` parameters of its own.
inline double loss_gradient_error(const planner::Loss& loss, std::size_t outputs, std::size_t own = 0,
                                  float dropout = 0) {
  planner::Random random(7);
  const planner::Mlp mlp({3, 17, 4, outputs});
  const auto rows = planner::first_rows(6);
  const auto inputs = normal_floats(rows.size() * 3, random);
  auto sd = mlp.he_sd(0.5F);
  sd.resize(sd.size() + own, 1);
  const auto mean_loss = [&](std::span<const float> parameters, std::span<float> gradient) {
    return planner::Objective(mlp, {{inputs.data(), rows.size(), 3}, loss}, planner::batches_of(rows, rows.size()),
                              planner::Random(1), dropout)(parameters, gradient);
  };
  return gradient_error(mean_loss, planner::draw_weights(sd, random));
}

/// A loss's value on the first `rows` rows, given the network's outputs.
inline double loss_value(const planner::Loss& loss, std::size_t rows, const std::vector<float>& outputs,
                         const std::vector<float>& own = {}, planner::Random random = planner::Random(1)) {
  std::vector<float> slopes(outputs.size());
  std::vector<float> own_slopes(own.size());
  return loss({planner::first_rows(rows), outputs, slopes, own, own_slopes, random});
}

}  // namespace leadline::test
