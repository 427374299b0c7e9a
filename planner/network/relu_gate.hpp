#pragma once

#include <span>

namespace leadline::planner {

/// Takes rows of slopes back through a ReLU: times `gain` where the activation is positive, else zero. Writes the sum
/// of each column, which is the gradient of the biases.
void relu_gate(std::span<const float> activations, float gain, std::span<float> slopes, std::span<float> column_sums);

}  // namespace leadline::planner
