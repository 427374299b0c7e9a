#include "planner/assessment/adaptive.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include <fmt/core.h>

#include "planner/assessment/conformal.hpp"

namespace leadline::planner {

AdaptiveConformal::AdaptiveConformal(double target_alpha, double gamma, std::size_t window)
    : target_alpha_(target_alpha), gamma_(gamma), window_(window), alpha_(target_alpha) {
  if (!(gamma > 0 && gamma <= 1)) {
    throw std::invalid_argument(fmt::format("gamma is {}, but must be above 0 and at most 1: try 0.01", gamma));
  }
  if (const std::size_t needed = conformal_rows_needed(target_alpha); window < needed) {
    throw std::invalid_argument(
        fmt::format("the window is {} rows, but alpha {} needs at least {}", window, target_alpha, needed));
  }
}

double AdaptiveConformal::threshold() const {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (alpha_ <= 0) return kInfinity;
  if (alpha_ >= 1) return -kInfinity;
  const std::size_t rank = conformal_rank(sorted_.size(), alpha_);
  return rank > sorted_.size() ? kInfinity : sorted_[rank - 1];
}

bool AdaptiveConformal::observe(double score) {
  const bool covered = score <= threshold();
  alpha_ += gamma_ * (target_alpha_ - (covered ? 0 : 1));
  if (seen_ < window_) {
    ring_.push_back(score);
  } else {
    sorted_.erase(std::ranges::lower_bound(sorted_, ring_[seen_ % window_]));
    ring_[seen_ % window_] = score;
  }
  sorted_.insert(std::ranges::upper_bound(sorted_, score), score);
  ++seen_;
  return covered;
}

}  // namespace leadline::planner
