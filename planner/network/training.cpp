#include "planner/network/training.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "planner/network/arrays.hpp"

namespace leadline::planner {
namespace {

/// The weights and moments of a dead unit decay into subnormal numbers, on which x86 can be a hundred times slower.
struct FlushSubnormals {
#ifdef __SSE__
  unsigned before = _MM_GET_FLUSH_ZERO_MODE();
  FlushSubnormals() { _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON); }
  ~FlushSubnormals() { _MM_SET_FLUSH_ZERO_MODE(before); }
#endif
};

}  // namespace

Sampler batches_of(std::span<const std::size_t> rows, std::size_t batch_size) {
  return [=](std::vector<std::size_t>& batch, Random& random) {
    if (rows.size() <= batch_size) return batch.assign(rows.begin(), rows.end());
    batch.resize(batch_size);
    for (std::size_t& row : batch) row = rows[random.below(rows.size())];
  };
}

std::vector<std::size_t> first_rows(std::size_t count) {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

Objective::Objective(Mlp mlp, TrainingData data, Sampler sampler, Random random, float dropout)
    : mlp_(std::move(mlp)),
      data_(std::move(data)),
      sampler_(std::move(sampler)),
      random_(random),
      loss_random_(random.fork(0)),
      dropout_(dropout) {}

void Objective::take_batch() {
  sampler_(next_rows_, random_);
  if (next_rows_ == rows_) return;
  rows_.swap(next_rows_);
  const std::size_t width = mlp_.inputs();
  inputs_.resize(rows_.size() * width);
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    std::copy_n(data_.inputs.data + rows_[index] * data_.inputs.row_step, width, &inputs_[index * width]);
  }
}

double Objective::operator()(std::span<const float> parameters, std::span<float> gradient) {
  take_batch();
  const auto outputs =
      pass_.forward(mlp_, parameters, {inputs_.data(), rows_.size(), mlp_.inputs()}, dropout_, random_);
  slopes_.resize(outputs.size());
  const double loss = data_.loss(
      {rows_, outputs, slopes_, parameters.subspan(mlp_.size()), gradient.subspan(mlp_.size()), loss_random_});
  pass_.backward(mlp_, parameters, slopes_, gradient);
  as_array(gradient) *= 1 / static_cast<float>(rows_.size());
  return loss / static_cast<double>(rows_.size());
}

Optimiser::Optimiser(Weights start)
    : parameters_(std::move(start)), mean_(parameters_.size()), mean_square_(parameters_.size()) {}

void Optimiser::descend(const Descent& descent, const Slope& slope) {
  constexpr float kMeanMemory = 0.9F;
  constexpr float kSquareMemory = 0.999F;
  [[maybe_unused]] const FlushSubnormals flush;
  Weights gradient(parameters_.size());
  auto mean = as_array(mean_);
  auto mean_square = as_array(mean_square_);
  for (std::size_t step = 0; step < descent.steps; ++step) {
    slope(parameters_, gradient);
    mean += (1 - kMeanMemory) * (as_array(gradient) - mean);
    mean_square += (1 - kSquareMemory) * (as_array(gradient).square() - mean_square);
    mean_start_ *= kMeanMemory;
    mean_square_start_ *= kSquareMemory;
    const float progress = static_cast<float>(step) / static_cast<float>(descent.steps);
    const float rate =
        std::lerp(descent.rate, descent.last_rate, progress) * std::sqrt(1 - mean_square_start_) / (1 - mean_start_);
    as_array(parameters_) -= rate * mean / (mean_square.sqrt() + 1e-8F);
  }
}

void add_prior_slope(std::span<const float> parameters, std::span<const float> centre, std::span<const float> sd,
                     float strength, std::span<float> gradient) {
  const auto weights = as_array(parameters.first(sd.size()));
  const auto stiffness = strength / as_array(sd).square();
  if (centre.empty()) {
    as_array(gradient.first(sd.size())) += stiffness * weights;
  } else {
    as_array(gradient.first(sd.size())) += stiffness * (weights - as_array(centre));
  }
}

}  // namespace leadline::planner
