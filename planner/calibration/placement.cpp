#include "planner/calibration/placement.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace leadline::planner {

double median_of(std::vector<double> values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), upper, values.end());
  return values.size() % 2 == 1 ? *upper : (*upper + *std::max_element(values.begin(), upper)) / 2;
}

Placement summarise_readings(double true_mm, std::span<const double> readings_mm) {
  if (readings_mm.empty()) throw std::invalid_argument("A placement needs at least one reading.");
  if (readings_mm.size() == 1) return {true_mm, readings_mm[0]};
  const double middle = median_of({readings_mm.begin(), readings_mm.end()});
  std::vector<double> deviations;
  for (const double reading : readings_mm) deviations.push_back(std::abs(reading - middle));
  // Most readings of a quiet camera share one quantised value, so the limit also admits a few steps of quantisation.
  const double limit = std::max(7 * median_of(deviations), 0.005 * std::abs(middle));

  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const double reading : readings_mm) {
    const double deviation = reading - middle;
    if (std::abs(deviation) > limit) continue;
    count += 1;
    sum += deviation;
    squares += deviation * deviation;
  }
  const double variance = count > 1 ? std::max(0.0, squares - sum * sum / count) / (count - 1) : 0;
  return {true_mm, middle + sum / count, readings_mm.size(), std::sqrt(variance)};
}

}  // namespace leadline::planner
