#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "planner/labeling/scaling.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {

/// The items' raw features and groups. Rows are standardised as they are used, so that the pool is held only once.
class ItemPool {
 public:
  static constexpr std::uint32_t kNoGroup = std::numeric_limits<std::uint32_t>::max();

  explicit ItemPool(std::size_t width) : width_(width) {}

  void add(std::vector<float> features, std::span<const std::uint32_t> groups);

  [[nodiscard]] Rows raw() const { return Rows::of(features_, width_); }
  [[nodiscard]] std::uint32_t group(std::size_t item) const { return item < groups_.size() ? groups_[item] : kNoGroup; }

  const Scaling& scaling();
  std::vector<float> standardised(std::span<const std::size_t> items);

  /// Up to `count` distinct items that are `wanted`, spread evenly over the pool; all of them if there are no more.
  [[nodiscard]] std::vector<std::size_t> sample(std::size_t count, const std::function<bool(std::size_t)>& wanted,
                                                Random random) const;

 private:
  std::size_t width_;
  std::vector<float> features_;
  std::vector<std::uint32_t> groups_;
  std::optional<Scaling> scaling_;
};

}  // namespace leadline::planner
