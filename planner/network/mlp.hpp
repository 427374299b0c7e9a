#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "planner/numeric/gemm.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {

/// All of a network's numbers, layer after layer: a row of weights for each input, then a row of biases.
using Weights = std::vector<float>;

/// The shape of a network with ReLU between its layers. It holds no weights, so one shape serves many members.
class Mlp {
 public:
  struct Layer {
    std::size_t inputs;
    std::size_t outputs;
    std::size_t first;  ///< Where it starts in the weights.

    [[nodiscard]] std::size_t biases() const { return first + inputs * outputs; }
    [[nodiscard]] std::size_t end() const { return biases() + outputs; }
  };

  /// From the inputs to the outputs. Two widths make a linear model.
  explicit Mlp(const std::vector<std::size_t>& widths);

  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_; }
  [[nodiscard]] std::size_t inputs() const { return layers_.front().inputs; }
  [[nodiscard]] std::size_t outputs() const { return layers_.back().outputs; }
  [[nodiscard]] std::size_t size() const { return layers_.back().end(); }

  /// A standard deviation for each weight: sqrt(2 / inputs), which keeps a signal's size from layer to layer.
  [[nodiscard]] Weights he_sd(float bias_sd) const;

 private:
  std::vector<Layer> layers_;
};

/// One draw from zero-mean Gaussians.
Weights draw_weights(std::span<const float> sd, Random& random);

/// The working memory of a pass through a network. Keep one for each thread, and reuse it.
class Pass {
 public:
  /// A row of outputs for each row of `inputs`, valid until the next call.
  std::span<float> forward(const Mlp& mlp, std::span<const float> weights, const MatrixView& inputs);

  /// The same, with each hidden unit of each row silenced with probability `dropout`, and the rest scaled up.
  std::span<float> forward(const Mlp& mlp, std::span<const float> weights, const MatrixView& inputs, float dropout,
                           Random& random);

  /// Writes the gradient, given the loss's slope in each output of the last `forward`, whose inputs must still exist.
  void backward(const Mlp& mlp, std::span<const float> weights, std::span<const float> slopes,
                std::span<float> gradient);

 private:
  MatrixView inputs_;
  float survivor_gain_ = 1;
  std::vector<std::vector<float>> activations_;
  std::vector<float> slopes_;
  std::vector<float> slopes_below_;
};

}  // namespace leadline::planner
