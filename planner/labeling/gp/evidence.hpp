#pragma once

#include "planner/labeling/classifier.hpp"
#include "planner/labeling/gp/kernel.hpp"

namespace leadline::planner {

struct LearntKernel {
  LogitKernel kernel;
  /// Roughly how many nats of the labels' log likelihood come from having fitted the length scales to them.
  float optimism = 0;
};

/// The kernel under which the labels are most probable: its variance, and a length scale for each feature.
/// The cost is cubic in the examples.
LearntKernel learn_kernel(const Examples& examples);

}  // namespace leadline::planner
