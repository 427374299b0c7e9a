#include "planner/labeling/rows.hpp"

#include <stdexcept>

#include <fmt/format.h>

namespace leadline::planner {

Rows whole_rows(std::span<const float> values, std::size_t width) {
  if (values.size() % width != 0) {
    throw std::invalid_argument(fmt::format("{} values do not make whole rows of {} features.", values.size(), width));
  }
  return Rows::of(values, width);
}

}  // namespace leadline::planner
