#include "planner/matching/losses.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include "planner/network/arrays.hpp"
#include "planner/network/losses.hpp"

namespace leadline::planner {
namespace {

constexpr float kKlWeight = 0.01F;

/// Part `index` of a list of parts that are each `width` long.
template <class Floats>
auto part(Floats&& floats, std::size_t index, std::size_t width) {
  return as_array(std::span(floats.data() + index * width, width));
}

auto coordinates_of(const MatrixView& coordinates, std::size_t row) {
  return as_array(std::span(coordinates.data + row * coordinates.row_step, coordinates.columns));
}

/// Vectors scaled to unit length, which remember how to take slopes back through that.
struct Directions {
  Directions(std::vector<float> vectors, std::size_t dimensions) : units(std::move(vectors)), width(dimensions) {
    for (std::size_t index = 0; index * width < units.size(); ++index) {
      lengths.push_back(std::sqrt(part(units, index, width).square().sum() + 1e-12F));
      part(units, index, width) /= lengths.back();
    }
  }

  [[nodiscard]] MatrixView matrix() const { return {units.data(), lengths.size(), width}; }

  void undo(std::span<float> slopes, float gain) const {
    for (std::size_t index = 0; index < lengths.size(); ++index) {
      auto slope = part(slopes, index, width);
      const float along = (slope * part(units, index, width)).sum();
      slope = gain / lengths[index] * (slope - along * part(units, index, width));
    }
  }

  std::vector<float> units;
  std::vector<float> lengths;
  std::size_t width;
};

/// Writes the slopes of the centres to the batch, and those of the samples to `sample_slopes`.
double cosine_softmax(const LossBatch& batch, const Directions& samples, std::span<const int> identities,
                      float sharpness, std::span<float> sample_slopes) {
  const Directions centres({batch.own.begin(), batch.own.end()}, samples.width);
  std::vector<float> logits(samples.lengths.size() * centres.lengths.size());
  gemm(samples.matrix(), centres.matrix().transposed(), logits.data());
  as_array(logits) *= sharpness;
  std::vector<float> slopes(logits.size());
  const double loss = cross_entropy(identities)({batch.rows, logits, slopes, {}, {}, batch.random});
  const MatrixView logit_slopes{slopes.data(), samples.lengths.size(), centres.lengths.size()};
  gemm(logit_slopes, centres.matrix(), sample_slopes.data());
  gemm(logit_slopes.transposed(), samples.matrix(), batch.own_slopes.data());
  samples.undo(sample_slopes, sharpness);
  centres.undo(batch.own_slopes, sharpness);
  return loss;
}

}  // namespace

Loss pfe_loss(const MatrixView& coordinates) {
  return [=](const LossBatch& batch) {
    const std::size_t width = coordinates.columns;
    as_array(batch.slopes) = as_array(batch.outputs).exp();
    Eigen::ArrayXf variance(width);
    Eigen::ArrayXf surprise(width);
    double loss = 0;
    for (std::size_t index = 0; index < batch.rows.size(); index += 2) {
      variance = part(batch.slopes, index, width) + part(batch.slopes, index + 1, width);
      surprise = (coordinates_of(coordinates, batch.rows[index]) - coordinates_of(coordinates, batch.rows[index + 1]))
                     .square() /
                 variance;
      loss += (surprise + (2 * std::numbers::pi_v<float> * variance).log()).sum() / 2;
      for (const std::size_t side : {index, index + 1})
        part(batch.slopes, side, width) *= (1 - surprise) / (2 * variance);
    }
    return loss;
  };
}

Loss dul_classification_loss(const MatrixView& coordinates, std::span<const int> identities, float sharpness) {
  return [=](const LossBatch& batch) {
    const std::size_t width = coordinates.columns;
    std::vector<float> noise(batch.rows.size() * width);
    for (float& draw : noise) draw = static_cast<float>(batch.random.normal());
    std::vector<float> samples(noise.size());
    const auto mean = [&](std::size_t index) {
      return coordinates_of(coordinates, batch.rows[index]) + part(batch.outputs, 2 * index + 1, width);
    };
    for (std::size_t index = 0; index < batch.rows.size(); ++index) {
      part(noise, index, width) *= (part(batch.outputs, 2 * index, width) / 2).exp();
      part(samples, index, width) = mean(index) + part(noise, index, width);
    }
    std::vector<float> slopes(noise.size());
    double loss = cosine_softmax(batch, Directions(std::move(samples), width), identities, sharpness, slopes);

    const float weight = kKlWeight / static_cast<float>(width);
    for (std::size_t index = 0; index < batch.rows.size(); ++index) {
      const auto log_variance = part(batch.outputs, 2 * index, width);
      const auto slope = part(slopes, index, width);
      loss += weight * (mean(index).square() + log_variance.exp() - log_variance - 1).sum() / 2;
      part(batch.slopes, 2 * index, width) =
          (slope * part(noise, index, width) + weight * (log_variance.exp() - 1)) / 2;
      part(batch.slopes, 2 * index + 1, width) = slope + weight * mean(index);
    }
    return loss;
  };
}

Loss dul_regression_loss(const MatrixView& coordinates, std::span<const int> identities,
                         std::span<const float> centres) {
  return [=](const LossBatch& batch) {
    const std::size_t width = coordinates.columns;
    double loss = 0;
    for (std::size_t index = 0; index < batch.rows.size(); ++index) {
      const std::size_t row = batch.rows[index];
      const auto log_variance = part(batch.outputs, 2 * index, width);
      const auto miss = coordinates_of(coordinates, row) + part(batch.outputs, 2 * index + 1, width) -
                        part(centres, identities[row], width);
      auto mean_slope = part(batch.slopes, 2 * index + 1, width);
      mean_slope = miss * (-log_variance).exp();
      part(batch.slopes, 2 * index, width) = (1 - mean_slope * miss) / 2;
      loss += (mean_slope * miss + log_variance).sum() / 2;
    }
    return loss;
  };
}

}  // namespace leadline::planner
