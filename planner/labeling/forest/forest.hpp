#pragma once

#include <memory>

#include "planner/labeling/blend.hpp"

namespace leadline::planner {

/// A bagged forest of randomised trees. Each member is a few trees that share one bag of the examples.
std::unique_ptr<BlendPart> make_forest();

}  // namespace leadline::planner
