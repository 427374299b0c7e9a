#pragma once

#include <optional>
#include <string_view>
#include <vector>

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

/// The values of `planner.rule`.
std::vector<std::string_view> distance_rule_names();

}  // namespace leadline::planner
