#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "planner/labeling/learner.hpp"
#include "planner/labeling/rows.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::test {

/// Made-up items with known labels.
struct MadeUpPool {
  std::size_t width = 0;
  std::vector<float> features;
  std::vector<int> labels;
  std::vector<std::uint32_t> objects;  ///< Empty, or one for each item.

  /// Features are standard normal, until `label_of` changes them.
  MadeUpPool(std::size_t items, std::size_t columns, planner::Random random,
             const std::function<int(std::span<float>, planner::Random&)>& label_of)
      : width(columns), features(items * columns) {
    for (float& value : features) value = static_cast<float>(random.normal());
    for (std::size_t item = 0; item < items; ++item) {
      labels.push_back(label_of(std::span(features).subspan(item * width, width), random));
    }
  }

  [[nodiscard]] planner::Rows rows() const { return planner::Rows::of(features, width); }

  /// Each item `copies` times in a row, with its label, and with noise of deviation `jitter` on its features.
  [[nodiscard]] MadeUpPool with_copies(std::size_t copies, double jitter, planner::Random random) const {
    std::size_t next = 0;
    return {labels.size() * copies, width, random, [&](std::span<float> x, planner::Random&) {
              const std::size_t item = next++ / copies;
              for (std::size_t k = 0; k < width; ++k) x[k] = rows()[item][k] + static_cast<float>(jitter) * x[k];
              return labels[item];
            }};
  }
};

/// A noisy boundary in the first three features. Any others are irrelevant.
inline int twisted_label(std::span<float> x, planner::Random& random) {
  return x[0] * x[1] + x[2] + random.normal() / 2 > 0;
}

/// A learner whose picks are answered from a pool's known labels.
struct AnsweredLearner {
  AnsweredLearner(const planner::LabelingOptions& options, const MadeUpPool& items)
      : pool(items), learner(options, pool.width), used(pool.labels.size()) {
    learner.add_items(pool.features, pool.objects);
  }

  [[nodiscard]] planner::PickRequest request(std::size_t count) const {
    return {.count = count, .available = [this](std::size_t item) { return !used[item]; }};
  }

  void tell(std::size_t item) {
    used[item] = true;
    told.push_back({item, pool.labels[item]});
    learner.add_label(told.back());
  }

  void tell_first(std::size_t count) {
    for (std::size_t item = 0; item < count; ++item) tell(item);
  }

  void run(std::size_t batches, std::size_t count) {
    for (std::size_t batch = 0; batch < batches; ++batch) {
      for (const planner::ItemPick& pick : learner.pick(request(count))) tell(pick.item);
    }
  }

  const MadeUpPool& pool;
  planner::Learner learner;
  std::vector<bool> used;
  std::vector<planner::ItemLabel> told;
};

}  // namespace leadline::test
