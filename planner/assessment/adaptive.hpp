#pragma once

#include <cstddef>
#include <vector>

namespace leadline::planner {

/// Adaptive conformal prediction, for a stream that drifts: after each row, α ← α + γ (α₀ - miss). Whatever the
/// stream does, the share of misses over T rows stays within (max(α₀, 1 - α₀) + γ) / γT of α₀.
class AdaptiveConformal {
 public:
  /// Thresholds come from the latest `window` scores. Throws std::invalid_argument for values out of range.
  AdaptiveConformal(double target_alpha, double gamma, std::size_t window);

  /// For the next row. α is never clipped: at 0 or below the threshold is infinity, at 1 or above minus infinity.
  [[nodiscard]] double threshold() const;

  /// Takes that row's score, and returns whether the threshold covered it.
  bool observe(double score);

  [[nodiscard]] double alpha() const { return alpha_; }

 private:
  double target_alpha_;
  double gamma_;
  std::size_t window_;
  double alpha_;
  std::size_t seen_ = 0;
  std::vector<double> ring_;
  std::vector<double> sorted_;
};

}  // namespace leadline::planner
