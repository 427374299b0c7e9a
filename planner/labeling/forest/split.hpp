#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "planner/labeling/classifier.hpp"

namespace leadline::planner {

struct Split {
  std::uint32_t feature = 0;
  float threshold = 0;
};

/// The purest, by Gini's index, of a few random splits of `bag`: numbers of examples, sorted by label. Each is drawn
/// between two examples of different classes, so neither side is empty. Nothing if no such pair turns up.
std::optional<Split> choose_split(const Examples& examples, std::span<const std::uint32_t> bag, Random& random);

}  // namespace leadline::planner
