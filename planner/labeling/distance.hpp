#pragma once

#include <vector>

#include "planner/labeling/rows.hpp"

namespace leadline::planner {

/// Whether a row's exact copies count as its neighbours.
enum class Copies { kCount, kIgnore };

/// The squared Euclidean distance from each of `rows` to the nearest of `others`; infinite if there is none.
std::vector<float> nearest_squared(Rows rows, Rows others, Copies copies = Copies::kCount);

}  // namespace leadline::planner
