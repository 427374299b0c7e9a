#pragma once

#include "planner/calibration/model.hpp"

namespace leadline::planner {

/// Bayesian linear regression on Gaussian bumps and a constant, with known noise. It takes nothing from siblings.
std::unique_ptr<ErrorModel> make_bumps_model(const CalibrationOptions& options, std::span<const Sibling> siblings);

}  // namespace leadline::planner
