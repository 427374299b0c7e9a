#pragma once

#include <string>
#include <vector>

#include "orchestrator/tools/simulation/results.hpp"

namespace leadline::simulation {

/// What one gate made of one arm.
struct GateResult {
  std::string rule;  ///< The arm's name.
  std::string gate;
  bool passed = false;
  std::string message;
};

/// A bound on one figure, as in "rmse_mm<2.5" or "accuracy_lower >= baseline_accuracy".
class Gate {
 public:
  /// Throws std::invalid_argument for any other text.
  explicit Gate(const std::string& text);

  /// One for each arm that was asked for.
  std::vector<GateResult> check(const Results& results) const;

 private:
  std::string text_;
  std::string figure_;
  bool is_ceiling_ = true;
  bool allows_equal_ = false;
  std::string bound_;  ///< A number, or another figure.
};

/// Fails an arm that is worse than its counterpart in `baseline`, at the end or over the whole curve, by more than
/// `margin` beyond doubt. An arm that has become `random` must instead be within the margin beyond doubt.
/// Throws std::invalid_argument, naming `source`, where the two cannot be compared.
std::vector<GateResult> check_baseline(const Results& results, const Results& baseline, const std::string& source,
                                       double margin = 0);

}  // namespace leadline::simulation
