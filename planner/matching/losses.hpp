#pragma once

#include <span>

#include "planner/network/training.hpp"

// A row of outputs holds ln σ² for each dimension. For DUL a shift for each dimension follows: μ = coordinates + shift.
// Each loss refers to its arguments, which the caller keeps.
namespace leadline::planner {

/// PFE: minus the mutual likelihood score of rows 0 and 1 of the batch, of 2 and 3, and so on. Means are frozen.
Loss pfe_loss(const MatrixView& coordinates);

/// DUL by classification: softmax loss of s = μ + εσ, plus 0.01 KL from the unit Gaussian, averaged over dimensions.
/// The logits are `sharpness` times the cosines between s and the loss's own parameters, a centre for each identity.
Loss dul_classification_loss(const MatrixView& coordinates, std::span<const int> identities, float sharpness);

/// DUL by regression: ½ Σ [(centre - μ)² / σ² + ln σ²], toward the row's identity's row of `centres`.
Loss dul_regression_loss(const MatrixView& coordinates, std::span<const int> identities,
                         std::span<const float> centres);

}  // namespace leadline::planner
