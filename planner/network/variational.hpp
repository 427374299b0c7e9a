#pragma once

#include <cstddef>
#include <span>

#include "planner/network/training.hpp"

namespace leadline::planner {

/// Mean NLL + KL / N, for weights w = μ + softplus(ρ) ε under zero-mean Gaussian priors. Its parameters are every μ,
/// then every ρ.
class VariationalObjective {
 public:
  /// `prior_sd` must outlive it. `rows` is N.
  VariationalObjective(Objective nll, std::span<const float> prior_sd, std::size_t rows);

  /// `noise` is ε. Writes the gradient.
  double operator()(std::span<const float> parameters, std::span<const float> noise, std::span<float> gradient);

 private:
  Objective nll_;
  std::span<const float> prior_sd_;
  float per_row_;
  Weights sd_;
  Weights weights_;
};

}  // namespace leadline::planner
