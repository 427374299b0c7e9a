#pragma once

#include <cstddef>
#include <vector>

#include "planner/network/posterior.hpp"

namespace leadline::planner {

/// A run of training on some of the rows: a whole fit, or the few small steps that take in one more row.
struct Lesson {
  Descent descent;
  Sampler sampler;

  /// `rows` must outlive the lesson.
  static Lesson whole(const PosteriorOptions& options, std::span<const std::size_t> rows);
  /// Every batch holds the last of `rows`.
  static Lesson newest(const PosteriorOptions& options, std::span<const std::size_t> rows);
};

/// One network, trained toward the most probable weights.
class PointFit {
 public:
  PointFit() = default;
  /// Starts from a draw of the prior. `rows` may repeat.
  PointFit(const PosteriorOptions& options, const TrainingData& data, std::vector<std::size_t> rows, Random random,
           float dropout = 0);

  /// Takes in `copies` of the last row of `data`.
  void update(const PosteriorOptions& options, const TrainingData& data, std::size_t copies, Random random);

  [[nodiscard]] const Weights& weights() const { return optimiser_.parameters(); }

  void serialize(auto& archive) { archive(rows_, dropout_, anchor_, optimiser_); }
  /// Whether one that was read from an archive can go on learning from data of this many rows.
  [[nodiscard]] bool suits(const Mlp& mlp, std::size_t rows) const;

 private:
  void learn(const PosteriorOptions& options, const TrainingData& data, const Lesson& lesson, Random random);

  std::vector<std::size_t> rows_;
  float dropout_ = 0;
  Weights anchor_;
  Optimiser optimiser_;
};

}  // namespace leadline::planner
