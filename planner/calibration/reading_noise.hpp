#pragma once

#include <span>

#include "planner/calibration/placement.hpp"

namespace leadline::planner {

/// How repeated readings of one placement scatter: a power of distance, fitted to the placements' spreads.
class ReadingNoise {
 public:
  ReadingNoise() = default;
  explicit ReadingNoise(std::span<const Placement> placements);

  /// False until a placement has held several readings that differ.
  [[nodiscard]] bool known() const { return level_mm_ > 0; }

  /// Of one reading, in mm². Zero unless known.
  [[nodiscard]] double variance(double distance_mm) const;

  /// What is left of that in the mean of a typical placement.
  [[nodiscard]] double typical_variance(double distance_mm) const { return variance(distance_mm) / typical_readings_; }

  /// What is left of it in the mean of this placement.
  [[nodiscard]] double variance_of(const Placement& placement) const;

 private:
  double level_mm_ = 0;
  double pivot_mm_ = 1;
  double exponent_ = 0;
  double typical_readings_ = 1;
};

}  // namespace leadline::planner
