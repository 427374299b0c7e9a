#include "planner/calibration/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "planner/calibration/reading_noise.hpp"

namespace leadline::planner {

Calibration::Calibration(CalibrationOptions options, std::span<const Sibling> siblings) : options_(std::move(options)) {
  options_.validate();
  candidates_mm_ = options_.candidates_mm();
  model_ = make_error_model(options_, siblings.first(std::min(siblings.size(), kMaxSiblings)));
}

void Calibration::add(std::span<const Placement> placements) {
  for (const Placement& placement : placements) {
    if (!(std::abs(placement.true_mm) < 1e12 && std::abs(placement.reading_mm) < 1e12)) {
      throw std::invalid_argument("A placement's true_mm and reading_mm must be numbers below 1e12.");
    }
  }
  for (const Placement& placement : placements) {
    if (placement.purpose != Purpose::kLearn) score_before_learning(placement);
    placements_.push_back(placement);
  }
  model_->learn(placements_);
}

void Calibration::score_before_learning(const Placement& placement) {
  model_->learn(placements_);
  const ErrorEstimate before = model_->predict({&placement.true_mm, 1})[0];
  if (placement.purpose == Purpose::kRepeat) {
    noise_before_repeat_mm_ = before.aleatoric_mm;
    return;
  }
  checks_.push_back({placements_.size(), placement.true_mm, placement.error_mm() - before.error_mm, before.aleatoric_mm,
                     options_.tolerance_at(placement.true_mm), within_tolerance(situation({}))});
}

std::vector<ErrorEstimate> Calibration::predict(std::span<const double> distances_mm) const {
  return model_->predict(distances_mm);
}

std::vector<NoiseSplit> Calibration::noise(std::span<const double> distances_mm) const {
  const ReadingNoise reading(placements_);
  std::vector<NoiseSplit> splits;
  for (const ErrorEstimate& estimate : predict(distances_mm)) {
    const double distance_mm = distances_mm[splits.size()];
    const double variance = estimate.aleatoric_mm * estimate.aleatoric_mm - reading.typical_variance(distance_mm);
    splits.push_back({std::sqrt(std::max(variance, 0.0))});
    if (reading.known()) splits.back().reading_mm = std::sqrt(reading.variance(distance_mm));
  }
  return splits;
}

DistanceSpan Calibration::measured() const {
  std::optional<DistanceSpan> span;
  for (std::size_t i = 0; i < placements_.size(); ++i) {
    const double mm = placements_[i].true_mm;
    if ((span && span->contains(mm)) || suspect(i)) continue;
    span = span ? DistanceSpan{std::min(span->min_mm, mm), std::max(span->max_mm, mm)} : DistanceSpan{mm, mm};
  }
  if (!span) return {};
  // The curve is about as well known just past the last placement as it is between two. The margin ends with the range.
  const double margin_mm = 0.1 * (span->max_mm - span->min_mm);
  return {std::min(span->min_mm, std::max(span->min_mm - margin_mm, options_.min_mm)),
          std::max(span->max_mm, std::min(span->max_mm + margin_mm, options_.max_mm))};
}

bool Calibration::suspect(std::size_t index) const { return model_->suspect(index, placements_.at(index)); }

std::optional<Drift> Calibration::drift() const {
  const auto repeat = std::find_if(placements_.rbegin(), placements_.rend(),
                                   [](const Placement& placement) { return placement.purpose == Purpose::kRepeat; });
  const Placement* early = repeated();
  if (repeat == placements_.rend() || early == nullptr || early >= &*repeat) return std::nullopt;
  // The board never comes back to quite the same spot, so each is taken against the curve.
  const std::vector<ErrorEstimate> curve = predict(std::vector{early->true_mm, repeat->true_mm});
  const double change_mm = (repeat->error_mm() - curve[1].error_mm) - (early->error_mm() - curve[0].error_mm);
  // Drift would pass for noise in a model that has learnt from the repeat.
  const double sd_mm = std::sqrt(2.0) * noise_before_repeat_mm_;
  return Drift{repeat->true_mm, change_mm, sd_mm, std::abs(change_mm) > 2.5 * sd_mm};
}

const Placement* Calibration::repeated() const {
  // The nearest of the first few: noise is least there, so drift shows best.
  const Placement* nearest = nullptr;
  for (std::size_t i = 0; i < std::min<std::size_t>(placements_.size(), 3); ++i) {
    const Placement& placement = placements_[i];
    if (placement.purpose == Purpose::kRepeat || suspect(i)) continue;
    if (nearest == nullptr || placement.true_mm < nearest->true_mm) nearest = &placement;
  }
  return nearest;
}

CorrectionTable Calibration::correction() const {
  const DistanceSpan span = measured();
  if (placements_.size() < 3 || span.max_mm - span.min_mm < 0.01 * (options_.max_mm - options_.min_mm)) {
    throw std::invalid_argument(
        "A correction needs at least 3 placements, at different distances: measure more first.");
  }
  return invert_curve(*model_, ReadingNoise(placements_), span);
}

}  // namespace leadline::planner
