#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "planner/network/training.hpp"

// Each loss refers to its targets, which the caller keeps.
namespace leadline::planner {

inline double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// Also the derivative of `softplus`.
inline double logistic(double x) { return 1 / (1 + std::exp(-x)); }

/// -ln p(label). The outputs are a logit for each class, or for two classes the second's logit alone.
Loss cross_entropy(std::span<const int> labels);

struct GaussianTerms {
  double value;
  double mean_slope;
  double variance_slope;
  double factor;  ///< σ^2β, by which the three are already multiplied.
};

/// (ln σ + r² / 2σ²) σ^2β for the residual r = target - mean, with the last factor held constant in the slopes.
GaussianTerms gaussian_nll(double residual, double variance, double beta = 0);

/// A heteroscedastic network's σ, from its second output.
inline double noise_sd(float output, double floor) { return softplus(output) + floor; }

struct HeteroscedasticOptions {
  double noise_floor = 0;
  /// A batch's factors are scaled to average 1, so that β shifts weight among rows, and not between rows and a prior.
  double beta = 0;
  /// The mean follows each target plus σ times a Gaussian draw that is fixed for this network. Without it, the members
  /// of an ensemble all fit the same noise, agree, and report too little of both kinds of uncertainty.
  bool own_noise = false;
};

/// `gaussian_nll` of two outputs, the mean and `noise_sd`.
Loss heteroscedastic(std::span<const float> targets, const HeteroscedasticOptions& options);

/// The price λ of a hint, which training steers until the mean of -ln c meets its budget.
struct HintPrice {
  double lambda = 0.1;
  double budget = 0.3;
};

/// The last output is the logit of a confidence c, and the rest are class logits. A random half of each batch is
/// scored on p′ = c p + (1 - c) y, the other half on p, and all pay -λ ln c. Each batch adjusts `price`.
Loss learnt_confidence(std::span<const int> labels, HintPrice& price);

}  // namespace leadline::planner
