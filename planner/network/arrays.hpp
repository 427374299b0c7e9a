#pragma once

#include <Eigen/Core>

namespace leadline::planner {

/// A vector or span of floats as an Eigen array, for arithmetic on all of its elements at once.
template <class Floats>
auto as_array(Floats&& floats) {
  return Eigen::ArrayXf::Map(floats.data(), static_cast<Eigen::Index>(floats.size()));
}

}  // namespace leadline::planner
