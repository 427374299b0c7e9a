#pragma once

#include "planner/labeling/classifier.hpp"
#include "planner/labeling/gp/kernel.hpp"

namespace leadline::planner {

/// The kernel under which the labels are most probable: its variance, and a length scale for each feature.
/// Of many examples it looks at a few hundred.
LogitKernel learn_kernel(const Examples& examples, Random random);

}  // namespace leadline::planner
