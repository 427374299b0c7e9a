#include "planner/network/r_hat.hpp"

#include <algorithm>
#include <cmath>

#include "planner/network/arrays.hpp"

namespace leadline::planner {

double split_r_hat(std::span<const std::vector<float>> chains) {
  constexpr double kStuck = 100;
  const auto sample_variance = [](const auto& values) {
    return (values - values.mean()).square().sum() / static_cast<float>(values.size() - 1);
  };
  const std::size_t length = chains.front().size() / 2;
  std::vector<float> means;
  double within = 0;
  for (const std::span<const float> chain : chains) {
    for (const auto half : {chain.first(length), chain.last(length)}) {
      means.push_back(as_array(half).mean());
      within += sample_variance(as_array(half)) / static_cast<double>(2 * chains.size());
    }
  }
  if (!(within > 0)) return kStuck;
  return std::min(kStuck, std::sqrt(1 - 1 / static_cast<double>(length) + sample_variance(as_array(means)) / within));
}

}  // namespace leadline::planner
