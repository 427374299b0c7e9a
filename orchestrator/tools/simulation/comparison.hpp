#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/tools/simulation/results.hpp"

namespace leadline::simulation {

/// A mean over seeds, with Student's interval. One seed gives no interval.
struct Estimate {
  double mean = NAN;
  double lower = NAN;
  double upper = NAN;
};

/// Passes over NaN.
Estimate estimate(std::vector<double> values, double confidence = 0.95);

/// `value_of` a run of `arm` less that of `other`, for each seed that they have in common.
std::vector<double> paired_differences(const Arm& arm, const Arm& other,
                                       const std::function<double(const Run&)>& value_of);

/// An arm's main metric at each checkpoint.
struct MeanCurve {
  std::vector<std::int64_t> samples;
  std::vector<double> minutes;
  std::vector<double> mean;
  std::optional<std::vector<double>> lower;
  std::optional<std::vector<double>> upper;
};

/// What an arm's runs come to. A cost is NaN where the target is not reached.
struct ArmSummary {
  std::map<std::string, Estimate> metrics;
  std::map<std::string, Estimate> differences;  ///< In the main metric, by the reference rule that it is from.
  double target = 0;
  Estimate samples_to_target;
  Estimate minutes_to_target;
  MeanCurve curve;

  /// All but the curve, by the names that gates and the stored file use.
  Metrics figures() const;
};

ArmSummary summarise(const Results& results, const Arm& arm);

}  // namespace leadline::simulation
