#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "planner/network/mlp.hpp"

namespace leadline::planner {

/// What a loss sees of one batch.
struct LossBatch {
  std::span<const std::size_t> rows;  ///< Which rows of the data it holds.
  std::span<const float> outputs;     ///< The network's, row after row.
  std::span<float> slopes;            ///< To be written: the loss's derivative in each output.
  std::span<const float> own;         ///< Parameters past the network's, which belong to the loss.
  std::span<float> own_slopes;        ///< To be written.
  Random& random;                     ///< This run of training's own stream, which only the loss advances.

  [[nodiscard]] std::size_t width() const { return outputs.size() / rows.size(); }
};

/// Returns the loss summed over the batch's rows, and writes that sum's slopes.
using Loss = std::function<double(const LossBatch&)>;

/// Refers to inputs and targets that the caller keeps.
struct TrainingData {
  MatrixView inputs;
  Loss loss;
};

/// Replaces `rows` by those of the next batch.
using Sampler = std::function<void(std::vector<std::size_t>& rows, Random&)>;

/// All of `rows` where they fit in a batch, else a random draw from them. `rows` must outlive the sampler.
Sampler batches_of(std::span<const std::size_t> rows, std::size_t batch_size);

/// 0, 1, … `count` - 1.
std::vector<std::size_t> first_rows(std::size_t count);

/// A network's mean loss on one batch after another.
class Objective {
 public:
  Objective(Mlp mlp, TrainingData data, Sampler sampler, Random random, float dropout = 0);

  /// Takes the next batch, and writes the gradient.
  double operator()(std::span<const float> parameters, std::span<float> gradient);

 private:
  void take_batch();

  Mlp mlp_;
  TrainingData data_;
  Sampler sampler_;
  Random random_;
  Random loss_random_;
  float dropout_;
  std::vector<std::size_t> rows_;
  std::vector<std::size_t> next_rows_;
  std::vector<float> inputs_;
  std::vector<float> slopes_;
  Pass pass_;
};

struct Descent {
  std::size_t steps = 500;
  float rate = 0.01F;
  float last_rate = rate;  ///< The rate falls in a straight line to this.
};

/// The training loop: parameters, and Adam's memory of their gradients.
class Optimiser {
 public:
  using Slope = std::function<void(std::span<const float> parameters, std::span<float> gradient)>;

  Optimiser() = default;
  explicit Optimiser(Weights start);

  /// Goes on from where the last call ended.
  void descend(const Descent& descent, const Slope& slope);

  [[nodiscard]] const Weights& parameters() const { return parameters_; }

  void serialize(auto& archive) { archive(parameters_, mean_, mean_square_, mean_start_, mean_square_start_); }
  [[nodiscard]] bool has_size(std::size_t size) const {
    return parameters_.size() == size && mean_.size() == size && mean_square_.size() == size;
  }

 private:
  Weights parameters_;
  Weights mean_;
  Weights mean_square_;
  // How much of each running mean is still its start at zero.
  float mean_start_ = 1;
  float mean_square_start_ = 1;
};

/// Adds the gradient of `strength` × Σ (w - centre)² / 2 sd² over the first `sd.size()` parameters. An empty `centre`
/// stands for zeros.
void add_prior_slope(std::span<const float> parameters, std::span<const float> centre, std::span<const float> sd,
                     float strength, std::span<float> gradient);

}  // namespace leadline::planner
