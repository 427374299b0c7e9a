#include "planner/assessment/class_scores.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "planner/numeric/elementwise.hpp"

namespace leadline::planner {

int likeliest_class(std::span<const double> probabilities) {
  return static_cast<int>(std::ranges::max_element(probabilities) - probabilities.begin());
}

void ClassTally::add(const ClassPredictions& predictions) {
  std::array<double, 512> of_truth;
  for (std::size_t first = 0; first < predictions.rows(); first += of_truth.size()) {
    const std::span block(of_truth.data(), std::min(of_truth.size(), predictions.rows() - first));
    double squared_error = 0;
    std::size_t correct = 0;
    for (std::size_t index = 0; index < block.size(); ++index) {
      const auto row = predictions.row(first + index);
      const auto label = static_cast<std::size_t>(predictions.labels[first + index]);
      std::size_t likeliest = 0;
      double squares = 0;
      for (std::size_t k = 0; k < row.size(); ++k) {
        likeliest += (k - likeliest) * (row[k] > row[likeliest]);  // A branch here would be a coin toss.
        squares += row[k] * row[k];
      }
      correct += likeliest == label;
      squared_error += squares - 2 * row[label] + 1;
      block[index] = row[label] > 0 ? row[label] : kZeroProbability;

      const std::size_t binned = row.size() == 2 ? 1 : likeliest;
      Bin& bin = bins_[std::min<int>(static_cast<int>(row[binned] * kReliabilityBins), kReliabilityBins - 1)];
      ++bin.rows;
      bin.hits += binned == label;
      bin.probability += row[binned];
    }
    log_in_place(block);
    nll_ -= std::reduce(block.begin(), block.end());
    squared_error_ += squared_error;
    correct_ += correct;
  }
  rows_ += predictions.rows();
}

void ClassTally::add(const ClassTally& other) {
  rows_ += other.rows_;
  correct_ += other.correct_;
  nll_ += other.nll_;
  squared_error_ += other.squared_error_;
  for (std::size_t b = 0; b < kReliabilityBins; ++b) {
    bins_[b].rows += other.bins_[b].rows;
    bins_[b].hits += other.bins_[b].hits;
    bins_[b].probability += other.bins_[b].probability;
  }
}

ClassScores ClassTally::scores() const {
  if (rows_ == 0) return {};
  const auto rows = static_cast<double>(rows_);
  ClassScores scores{.accuracy = proportion(correct_, rows_), .nll = nll_ / rows, .brier = squared_error_ / 2 / rows};
  for (std::size_t b = 0; b < kReliabilityBins; ++b) {
    const Bin& bin = bins_[b];
    if (bin.rows == 0) continue;
    scores.bins[b] = {bin.probability / static_cast<double>(bin.rows), proportion(bin.hits, bin.rows)};
    scores.ece += std::abs(bin.probability - static_cast<double>(bin.hits)) / rows;
  }
  return scores;
}

ClassScores score_classes(const ClassPredictions& predictions) {
  ClassTally tally;
  tally.add(predictions);
  return tally.scores();
}

}  // namespace leadline::planner
