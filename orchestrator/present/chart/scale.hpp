#pragma once

#include <limits>
#include <string>
#include <vector>

#include "orchestrator/present/chart/chart.hpp"

namespace leadline::chart {

/// The least and the greatest of the finite values seen.
struct Extent {
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();

  void include(double value);
  void include(const Values& values);
};

struct Tick {
  double value = 0;
  std::string label;
};

/// The span of an axis, and round values within it.
struct Scale {
  double min = 0, max = 1;
  std::vector<Tick> ticks;

  /// 0 at `min` and 1 at `max`.
  double share(double value) const { return (value - min) / (max - min); }
};

/// Free ends lie past the data by `margin` of its span. Ticks step by 1, 2 or 5 times a power of ten.
Scale make_scale(const Axis& axis, Extent data, double margin, double most_ticks);

}  // namespace leadline::chart
