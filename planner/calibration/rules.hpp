#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "planner/calibration/model.hpp"

namespace leadline::planner {

/// Closed. The default is empty.
struct DistanceSpan {
  double min_mm = 0;
  double max_mm = -1;

  [[nodiscard]] bool contains(double distance_mm) const { return min_mm <= distance_mm && distance_mm <= max_mm; }
};

/// What a pick must allow for, beyond the placements.
struct Bench {
  std::optional<double> board_mm;         ///< Where the board stands. The last placement unless given.
  std::vector<double> lent_mm;            ///< Asked for and not yet answered.
  std::vector<DistanceSpan> unreachable;  ///< For a single distance, {d, d}: that also rules out its close neighbours.
};

/// All that a rule may look at.
struct Situation {
  const CalibrationOptions& options;
  std::span<const double> candidates_mm;
  std::span<const Placement> placements;
  const Bench& bench;
  ErrorModel& model;

  /// Placements made or lent out.
  [[nodiscard]] std::size_t turn() const { return placements.size() + bench.lent_mm.size(); }
  [[nodiscard]] bool reachable(double distance_mm) const;
};

/// The values of `planner.rule`.
std::vector<std::string_view> distance_rule_names();

/// The study's rule at each candidate, less in proportion to the time that moving there adds. Minus infinity where
/// the candidate cannot be reached.
std::vector<double> score_distances(const Situation& situation);

}  // namespace leadline::planner
