#include "planner/assessment/temperature.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "planner/numeric/elementwise.hpp"
#include "planner/numeric/parallel.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {
namespace {

void to_logits(std::span<double> probabilities) {
  for (double& p : probabilities) p = p > 0 ? p : kZeroProbability;
  log_in_place(probabilities);
}

/// The first and second derivative of the summed NLL in 1/T, in which it is convex.
struct NllSlope {
  double first = 0;
  double second = 0;
};

/// Rows that fit in cache, held as each losing class's logit less the winner's. Two classes then cost one exponential.
class GapBlock {
 public:
  GapBlock() = default;
  GapBlock(const ClassPredictions& predictions, std::span<const std::size_t> rows) : losers_(predictions.classes - 1) {
    gaps_.resize(rows.size() * losers_);
    labels_.resize(rows.size());
    winners_.resize(rows.size());
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const auto row = predictions.row(rows[index]);
      std::size_t winner = 0;
      for (std::size_t k = 1; k < row.size(); ++k) winner += (k - winner) * (row[k] > row[winner]);
      for (std::size_t k = 0; k < losers_; ++k) gaps_[index * losers_ + k] = row[k + (k >= winner)] / row[winner];
      winners_[index] = static_cast<int>(winner);
      labels_[index] = predictions.labels[rows[index]];
    }
    to_logits(gaps_);
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const int label = labels_[index];
      const int loser = std::max(0, label - (label >= winners_[index]));
      true_gaps_ += gaps_[index * losers_ + loser] * (label != winners_[index]);
    }
  }

  [[nodiscard]] NllSlope slope(double coldness) const {
    const std::span<const double> odds = odds_at(coldness);
    NllSlope slope{-true_gaps_, 0};
    for (std::size_t first = 0; first < gaps_.size(); first += losers_) {
      double total = 1;
      double mean = 0;
      double square = 0;
      for (std::size_t k = first; k < first + losers_; ++k) {
        total += odds[k];
        mean += odds[k] * gaps_[k];
        square += odds[k] * gaps_[k] * gaps_[k];
      }
      const double share = 1 / total;
      slope.first += mean * share;
      slope.second += (square - mean * mean * share) * share;
    }
    return slope;
  }

  [[nodiscard]] ClassTally tally(double coldness) const {
    const std::span<const double> odds = odds_at(coldness);
    std::vector<double> probabilities(labels_.size() * (losers_ + 1));
    for (std::size_t index = 0; index < labels_.size(); ++index) {
      const auto losers = odds.subspan(index * losers_, losers_);
      const auto winner = static_cast<std::size_t>(winners_[index]);
      double total = 1;
      for (const double loser : losers) total += loser;
      double* row = &probabilities[index * (losers_ + 1)];
      row[winner] = 1 / total;
      for (std::size_t k = 0; k < losers_; ++k) row[k + (k >= winner)] = losers[k] * row[winner];
    }
    ClassTally tally;
    tally.add({probabilities, labels_, losers_ + 1});
    return tally;
  }

 private:
  /// Each loser's probability over its winner's. Valid until this thread's next call.
  [[nodiscard]] std::span<const double> odds_at(double coldness) const {
    thread_local std::vector<double> odds;
    odds.resize(gaps_.size());
    std::ranges::transform(gaps_, odds.begin(), [=](double gap) { return std::max(gap * coldness, -700.0); });
    exp_in_place(odds);
    return odds;
  }

  std::size_t losers_ = 1;
  std::vector<double> gaps_;
  std::vector<int> winners_;
  std::vector<int> labels_;
  double true_gaps_ = 0;
};

/// The first half of the blocks holds one of each two neighbouring rows, chosen at random, and the second the other.
std::vector<GapBlock> deal_into_halves(const ClassPredictions& predictions) {
  const std::size_t span = 2 * std::max<std::size_t>(1, 8192 / predictions.classes);
  const std::size_t spans = (predictions.rows() + span - 1) / span;
  std::vector<GapBlock> blocks(2 * spans);
  parallel_for(spans, [&](std::size_t index) {
    Random random(index);
    const std::size_t end = std::min(predictions.rows(), (index + 1) * span);
    std::array<std::vector<std::size_t>, 2> halves;
    for (std::size_t row = index * span; row < end; row += 2) {
      const std::size_t side = random.bits() & 1;
      halves[side].push_back(row);
      if (row + 1 < end) halves[1 - side].push_back(row + 1);
    }
    blocks[index] = GapBlock(predictions, halves[0]);
    blocks[spans + index] = GapBlock(predictions, halves[1]);
  });
  return blocks;
}

/// Newton's method on 1/T, with bisection wherever a step leaves the bracket or fails to shrink.
double fit_coldness(std::span<const GapBlock> blocks, double coldness) {
  double low = 1 / kHighestTemperature;
  double high = 1 / kLowestTemperature;
  double last_step = high;
  std::vector<NllSlope> slopes(blocks.size());
  while (high > low * (1 + 1e-9)) {
    const auto measure = [&](std::size_t index) { slopes[index] = blocks[index].slope(coldness); };
    if (blocks.size() > 2) {
      parallel_for(blocks.size(), measure);
    } else {
      for (std::size_t index = 0; index < blocks.size(); ++index) measure(index);
    }
    NllSlope total;
    for (const NllSlope& slope : slopes) total = {total.first + slope.first, total.second + slope.second};
    if (total.first == 0 && total.second == 0) break;
    (total.first > 0 ? high : low) = coldness;
    double next = coldness - total.first / total.second;
    const double step = std::abs(next - coldness);
    // Convergence is quadratic, so a step this small leaves an error near 1e-8.
    if (step < 1e-4 * coldness) return std::clamp(next, low, high);
    if (!(next > low && next < high && step < 0.9 * last_step)) next = std::sqrt(low * high);
    last_step = std::abs(next - coldness);
    coldness = next;
  }
  return coldness;
}

/// A long table starts from the fit to its first block, which saves most passes over the rest.
double fit_coldness(std::span<const GapBlock> blocks) {
  return fit_coldness(blocks, blocks.size() > 2 ? fit_coldness(blocks.first(1), 1) : 1);
}

}  // namespace

double fit_temperature(const ClassPredictions& predictions) { return 1 / fit_coldness(deal_into_halves(predictions)); }

void apply_temperature(std::span<double> probabilities, std::size_t classes, double temperature) {
  to_logits(probabilities);
  for (double& logit : probabilities) logit /= temperature;
  softmax_rows(probabilities, classes);
}

void softmax_rows(std::span<double> logits, std::size_t classes) {
  for (std::size_t first = 0; first < logits.size(); first += classes) {
    const auto row = logits.subspan(first, classes);
    const double top = std::ranges::max(row);
    for (double& logit : row) logit = std::max(logit - top, -700.0);
  }
  exp_in_place(logits);
  for (std::size_t first = 0; first < logits.size(); first += classes) {
    const auto row = logits.subspan(first, classes);
    double total = 0;
    for (const double odds : row) total += odds;
    for (double& odds : row) odds /= total;
  }
}

TemperatureScaling assess_temperature(const ClassPredictions& predictions) {
  const std::vector<GapBlock> blocks = deal_into_halves(predictions);
  const double coldness = fit_coldness(blocks);
  TemperatureScaling scaling{.temperature = 1 / coldness, .before = score_classes(predictions)};
  if (predictions.rows() < kRowsToHoldOut) return scaling;

  const std::size_t half = blocks.size() / 2;
  const double of_first = fit_coldness(std::span(blocks).first(half), coldness);
  const double of_second = fit_coldness(std::span(blocks).last(half), coldness);
  std::vector<ClassTally> tallies(blocks.size());
  parallel_for(blocks.size(), [&](std::size_t b) { tallies[b] = blocks[b].tally(b < half ? of_second : of_first); });
  ClassTally after;
  for (const ClassTally& tally : tallies) after.add(tally);
  scaling.after = after.scores();
  return scaling;
}

}  // namespace leadline::planner
