#pragma once

#include <string>
#include <vector>

#include "orchestrator/api/json.hpp"
#include "orchestrator/tools/simulation/results.hpp"

namespace leadline::simulation {

/// What one gate made of one arm.
struct Check {
  std::string arm;
  std::string gate;
  bool passed = false;
  std::string message;
};

/// A bound on one figure, as in "rmse_mm<2.5" or "accuracy_lower >= 0.8".
class Gate {
 public:
  /// Throws std::invalid_argument for any other text.
  explicit Gate(const std::string& text);

  /// One check for each arm that was asked for. `rules` comes from `compare_arms`.
  std::vector<Check> check(const Results& results, const Json& rules) const;

 private:
  std::string text_;
  std::string figure_;
  bool is_ceiling_ = true;
  bool allows_equal_ = false;
  double bound_ = 0;
};

/// An arm fails where, on the seeds in common, it is worse than the baseline's arm of that name beyond doubt (the
/// whole 95% interval), or by more than a tenth of the baseline's error. Throws where the two cannot be compared.
std::vector<Check> check_baseline(const Results& results, const Results& baseline, const std::string& source);

}  // namespace leadline::simulation
