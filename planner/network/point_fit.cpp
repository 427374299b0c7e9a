#include "planner/network/point_fit.hpp"

#include <algorithm>
#include <utility>

namespace leadline::planner {

Lesson Lesson::whole(const PosteriorOptions& options, std::span<const std::size_t> rows) {
  return {options.descent, batches_of(rows, options.batch_size)};
}

Lesson Lesson::newest(const PosteriorOptions& options, std::span<const std::size_t> rows) {
  const auto with_newest = [others = batches_of(rows.first(rows.size() - 1), options.batch_size - 1),
                            newest = rows.back()](std::vector<std::size_t>& batch, Random& random) {
    others(batch, random);
    batch.push_back(newest);
  };
  return {{.steps = 8, .rate = options.descent.rate / 8}, with_newest};
}

PointFit::PointFit(const PosteriorOptions& options, const TrainingData& data, std::vector<std::size_t> rows,
                   Random random, float dropout)
    : rows_(std::move(rows)), dropout_(dropout), optimiser_(draw_weights(options.prior_sd, random)) {
  if (options.anchored) anchor_ = optimiser_.parameters();
  learn(options, data, Lesson::whole(options, rows_), random);
}

void PointFit::update(const PosteriorOptions& options, const TrainingData& data, std::size_t copies, Random random) {
  if (copies == 0) return;
  rows_.insert(rows_.end(), copies, data.inputs.rows - 1);
  learn(options, data, Lesson::newest(options, rows_), random);
}

bool PointFit::suits(const Mlp& mlp, std::size_t rows) const {
  return optimiser_.has_size(mlp.size()) && (anchor_.empty() || anchor_.size() == mlp.size()) && dropout_ >= 0 &&
         dropout_ < 1 && std::ranges::all_of(rows_, [&](std::size_t row) { return row < rows; });
}

void PointFit::learn(const PosteriorOptions& options, const TrainingData& data, const Lesson& lesson, Random random) {
  Objective objective(options.mlp, data, lesson.sampler, random, dropout_);
  const float strength = options.prior_share / static_cast<float>(rows_.size());
  optimiser_.descend(lesson.descent, [&](std::span<const float> weights, std::span<float> gradient) {
    objective(weights, gradient);
    add_prior_slope(weights, anchor_, options.prior_sd, strength, gradient);
  });
}

}  // namespace leadline::planner
