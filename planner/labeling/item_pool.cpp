#include "planner/labeling/item_pool.hpp"

#include <numeric>
#include <stdexcept>

namespace leadline::planner {

void ItemPool::add(std::vector<float> features, std::span<const std::uint32_t> groups) {
  const std::size_t added = whole_rows(features, width_).count;
  if (!groups.empty()) {
    if (groups.size() != added) throw std::invalid_argument("Give a group for every item, or for none.");
    groups_.resize(raw().count, kNoGroup);
    groups_.insert(groups_.end(), groups.begin(), groups.end());
  }
  if (features_.empty()) {
    features_ = std::move(features);
  } else {
    features_.insert(features_.end(), features.begin(), features.end());
  }
  scaling_.reset();
}

const Scaling& ItemPool::scaling() {
  if (!scaling_) scaling_ = Scaling::of(raw());
  return *scaling_;
}

std::vector<float> ItemPool::standardised(std::span<const std::size_t> items) {
  std::vector<float> values;
  values.reserve(items.size() * width_);
  const Rows rows = raw();
  for (const std::size_t item : items) scaling().append(rows[item], values);
  return values;
}

std::vector<std::size_t> ItemPool::sample(std::size_t count, const std::function<bool(std::size_t)>& wanted,
                                          Random random) const {
  const std::size_t size = raw().count;
  // A stride that is coprime to the size visits every item once, with no list to shuffle.
  auto stride = static_cast<std::size_t>(random.uniform(0.25, 0.75) * static_cast<double>(size));
  while (std::gcd(stride, size) > 1) ++stride;
  std::vector<std::size_t> items;
  std::size_t item = random.below(size);
  for (std::size_t visited = 0; visited < size && items.size() < count; ++visited) {
    if (wanted(item)) items.push_back(item);
    item += stride;
    if (item >= size) item -= size;
  }
  return items;
}

}  // namespace leadline::planner
