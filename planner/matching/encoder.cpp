#include "planner/matching/encoder.hpp"

#include <algorithm>
#include <cmath>

#include "planner/network/arrays.hpp"
#include "planner/numeric/parallel.hpp"

namespace leadline::planner {
namespace {

constexpr std::size_t kEnergyBands = 6;

/// Calls `take(row, embedding)` for each row, from several threads.
template <class Take>
void embed_each(const Encoder& encoder, const MatrixView& vectors, const Take& take) {
  constexpr std::size_t kBlock = 256;
  parallel_for((vectors.rows + kBlock - 1) / kBlock, [&](std::size_t block) {
    const std::size_t first = block * kBlock;
    const std::size_t rows = std::min(kBlock, vectors.rows - first);
    const std::vector<float> coordinates =
        encoder.space.coordinates({vectors.data + first * vectors.row_step, rows, vectors.columns, vectors.row_step});
    std::vector<Embedding> embeddings =
        encoder.embed_coordinates({coordinates.data(), rows, encoder.space.dimensions()});
    for (std::size_t row = 0; row < rows; ++row) take(first + row, std::move(embeddings[row]));
  });
}

}  // namespace

std::vector<float> head_inputs(const MatrixView& coordinates) {
  const std::size_t width = coordinates.columns;
  std::vector<float> inputs;
  inputs.reserve(coordinates.rows * (kEnergyBands + width));
  for (std::size_t row = 0; row < coordinates.rows; ++row) {
    const std::span values(coordinates.data + row * coordinates.row_step, width);
    for (std::size_t band = 0; band < kEnergyBands; ++band) {
      const std::size_t first = band * width / kEnergyBands;
      const std::size_t count = std::max<std::size_t>((band + 1) * width / kEnergyBands - first, 1);
      inputs.push_back(std::log(as_array(values.subspan(first, count)).square().mean() + 1e-4F) / 2);
    }
    const float gain = 2 / std::sqrt(static_cast<float>(width));
    for (const float value : values) inputs.push_back(std::clamp(value, -4.0F, 4.0F) * gain);
  }
  return inputs;
}

Mlp Encoder::head() const {
  return Mlp({kEnergyBands + space.dimensions(), 32, space.dimensions() * (method == MatchingMethod::kPfe ? 1 : 2)});
}

std::vector<Embedding> Encoder::embed_coordinates(const MatrixView& coordinates) const {
  const Mlp mlp = head();
  const std::size_t width = coordinates.columns;
  const std::vector<float> inputs = head_inputs(coordinates);
  Pass pass;
  const auto outputs = pass.forward(mlp, weights, {inputs.data(), coordinates.rows, mlp.inputs()});
  std::vector<Embedding> embeddings(coordinates.rows);
  for (std::size_t row = 0; row < coordinates.rows; ++row) {
    const auto own = outputs.subspan(row * mlp.outputs(), mlp.outputs());
    auto& [mean, variance] = embeddings[row];
    mean.assign(coordinates.data + row * coordinates.row_step, coordinates.data + row * coordinates.row_step + width);
    // Far outside its training, the head's answer is arbitrary, so sheer distance sets a floor.
    const float wildness = as_array(mean).square().mean() - 50;
    if (method != MatchingMethod::kPfe) as_array(mean) += as_array(own.last(width));
    variance.resize(width);
    as_array(variance) = as_array(own.first(width)).max(-9.0F).min(20.0F).exp().max(wildness);
  }
  return embeddings;
}

std::vector<Embedding> Encoder::embed(const MatrixView& vectors) const {
  std::vector<Embedding> embeddings(vectors.rows);
  embed_each(*this, vectors, [&](std::size_t row, Embedding embedding) { embeddings[row] = std::move(embedding); });
  return embeddings;
}

double Encoder::quality(const Embedding& embedding) const {
  return std::min(1.0, LikelihoodRatio(population).information(embedding) / good_information);
}

std::vector<float> Encoder::qualities(const MatrixView& vectors) const {
  std::vector<float> all(vectors.rows);
  embed_each(*this, vectors,
             [&](std::size_t row, const Embedding& embedding) { all[row] = static_cast<float>(quality(embedding)); });
  return all;
}

}  // namespace leadline::planner
