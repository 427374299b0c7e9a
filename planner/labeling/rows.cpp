#include "planner/labeling/rows.hpp"

#include <stdexcept>

#include <fmt/format.h>

namespace leadline::planner {

std::vector<float> Rows::gather(std::span<const std::uint32_t> chosen) const {
  std::vector<float> copy;
  copy.reserve(chosen.size() * width);
  for (const std::uint32_t row : chosen) copy.insert(copy.end(), (*this)[row].begin(), (*this)[row].end());
  return copy;
}

Rows whole_rows(std::span<const float> values, std::size_t width) {
  if (values.size() % width != 0) {
    throw std::invalid_argument(fmt::format("{} values do not make whole rows of {} features.", values.size(), width));
  }
  return Rows::of(values, width);
}

}  // namespace leadline::planner
