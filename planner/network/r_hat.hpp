#pragma once

#include <span>
#include <vector>

namespace leadline::planner {

/// Gelman and Rubin's R̂ of one quantity, with each chain cut in two so that drift counts as disagreement. It nears 1
/// as the chains come to agree. They must be equally long, and at least four draws. Chains that never moved give 100.
double split_r_hat(std::span<const std::vector<float>> chains);

}  // namespace leadline::planner
