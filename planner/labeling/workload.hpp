#pragma once

#include <cstddef>

#include "planner/labeling/options.hpp"

namespace leadline::planner {

/// What decides the work of one prediction or pick.
struct Workload {
  static constexpr std::size_t kMostPicks = 1000;

  LabelingOptions options;
  std::size_t features = 0;
  std::size_t labels = 0;

  /// The most that one call should be given, to take about 2 s on two cores and 200 MB at most. Never zero.
  [[nodiscard]] std::size_t max_rows() const;
  [[nodiscard]] std::size_t max_picks() const;
};

}  // namespace leadline::planner
