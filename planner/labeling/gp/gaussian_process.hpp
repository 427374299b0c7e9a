#pragma once

#include <memory>

#include "planner/labeling/blend.hpp"

namespace leadline::planner {

/// A Gaussian process on each class's logit, with a length scale for each feature. Members are functions drawn from
/// the posterior. Beyond a few hundred labels it is sparse, so that its cost grows only linearly.
std::unique_ptr<BlendPart> make_gaussian_process();

}  // namespace leadline::planner
