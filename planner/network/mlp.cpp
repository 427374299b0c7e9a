#include "planner/network/mlp.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "planner/network/relu_gate.hpp"

namespace leadline::planner {
namespace {

void silence_units(std::span<float> units, float dropout, Random& random) {
  const auto threshold = static_cast<std::uint64_t>(dropout * 0x10000);
  const float gain = 1 / (1 - dropout);
  std::uint64_t bits = 0;
  for (std::size_t unit = 0; unit < units.size(); ++unit, bits >>= 16) {
    if (unit % 4 == 0) bits = random.bits();
    units[unit] *= gain * static_cast<float>((bits & 0xffff) >= threshold);
  }
}

}  // namespace

Mlp::Mlp(const std::vector<std::size_t>& widths) {
  for (std::size_t l = 1; l < widths.size(); ++l) {
    layers_.push_back({widths[l - 1], widths[l], layers_.empty() ? 0 : layers_.back().end()});
  }
}

Weights Mlp::he_sd(float bias_sd) const {
  Weights sd;
  for (const Layer& layer : layers_) {
    sd.resize(layer.biases(), std::sqrt(2 / static_cast<float>(layer.inputs)));
    sd.resize(layer.end(), bias_sd);
  }
  return sd;
}

Weights draw_weights(std::span<const float> sd, Random& random) {
  Weights weights(sd.begin(), sd.end());
  for (float& weight : weights) weight *= static_cast<float>(random.normal());
  return weights;
}

std::span<float> Pass::forward(const Mlp& mlp, std::span<const float> weights, const MatrixView& inputs) {
  Random unused(0);
  return forward(mlp, weights, inputs, 0, unused);
}

std::span<float> Pass::forward(const Mlp& mlp, std::span<const float> weights, const MatrixView& inputs, float dropout,
                               Random& random) {
  inputs_ = inputs;
  survivor_gain_ = 1 / (1 - dropout);
  activations_.resize(mlp.layers().size());
  MatrixView below = inputs;
  for (std::size_t l = 0; l < activations_.size(); ++l) {
    const Mlp::Layer& layer = mlp.layers()[l];
    const bool hidden = l + 1 < activations_.size();
    std::vector<float>& units = activations_[l];
    units.resize(inputs.rows * layer.outputs);
    gemm(below, {&weights[layer.first], layer.inputs, layer.outputs}, units.data(), {&weights[layer.biases()], hidden});
    if (hidden && dropout > 0) silence_units(units, dropout, random);
    below = {units.data(), inputs.rows, layer.outputs};
  }
  return activations_.back();
}

void Pass::backward(const Mlp& mlp, std::span<const float> weights, std::span<const float> slopes,
                    std::span<float> gradient) {
  const std::size_t rows = inputs_.rows;
  const float one = 1;
  MatrixView above{slopes.data(), rows, mlp.outputs()};
  gemm({&one, 1, rows, 0, 0}, above, &gradient[mlp.layers().back().biases()]);
  for (std::size_t l = mlp.layers().size(); l-- > 0;) {
    const Mlp::Layer& layer = mlp.layers()[l];
    const MatrixView below = l == 0 ? inputs_ : MatrixView{activations_[l - 1].data(), rows, layer.inputs};
    if (layer.outputs == 1) {
      gemm(above.transposed(), below, &gradient[layer.first]);  // The same numbers as a row, which fills the lanes.
    } else {
      gemm(below.transposed(), above, &gradient[layer.first]);
    }
    if (l == 0) break;
    slopes_below_.resize(rows * layer.inputs);
    gemm(above, MatrixView{&weights[layer.first], layer.inputs, layer.outputs}.transposed(), slopes_below_.data());
    relu_gate(activations_[l - 1], survivor_gain_, slopes_below_,
              gradient.subspan(mlp.layers()[l - 1].biases(), layer.inputs));
    slopes_.swap(slopes_below_);
    above = {slopes_.data(), rows, layer.inputs};
  }
}

}  // namespace leadline::planner
