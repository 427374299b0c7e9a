#include "planner/labeling/forest/tree.hpp"

#include <algorithm>
#include <array>

#include "planner/labeling/forest/split.hpp"

namespace leadline::planner {
namespace {

/// Moves the examples that go to the low side to the front, keeping the order on both sides. Returns their number.
std::size_t partition_bag(Rows rows, std::span<std::uint32_t> bag, Split split, std::vector<std::uint32_t>& spare) {
  std::size_t low = 0;
  std::size_t high = 0;
  for (const std::uint32_t example : bag) {
    const bool goes_low = rows[example][split.feature] <= split.threshold;
    bag[low] = spare[high] = example;
    low += goes_low;
    high += !goes_low;
  }
  std::copy_n(spare.begin(), high, bag.begin() + static_cast<std::ptrdiff_t>(low));
  return low;
}

}  // namespace

Tree::Tree(const Examples& examples, std::vector<std::uint32_t> bag, Random random) : nodes_(1) {
  grow(examples, 0, std::move(bag), random);
}

void Tree::grow(const Examples& examples, std::size_t node, std::vector<std::uint32_t> bag, Random random) {
  struct Pending {
    std::size_t node, first, count;
  };
  std::vector<Pending> stack{{node, held_.size(), bag.size()}};
  held_.insert(held_.end(), bag.begin(), bag.end());
  while (!stack.empty()) {
    const Pending next = stack.back();
    stack.pop_back();
    const auto part = std::span(held_).subspan(next.first, next.count);
    const std::optional<Split> split = choose_split(examples, part, random);
    if (!split) {
      make_leaf(examples, next.node, next.first, next.count);
      continue;
    }
    const std::size_t low = partition_bag(examples.rows, part, *split, bag);
    const std::size_t child = nodes_.size();
    nodes_[next.node] = {static_cast<std::int32_t>(child), split->feature, split->threshold};
    nodes_.resize(child + 2);
    stack.push_back({child, next.first, low});
    stack.push_back({child + 1, next.first + low, next.count - low});
  }
}

void Tree::make_leaf(const Examples& examples, std::size_t node, std::size_t first, std::size_t count) {
  const std::size_t first_share = shares_.size();
  for (const std::uint32_t example : std::span(held_).subspan(first, count)) {
    const int label = examples.labels[example];
    if (shares_.size() == first_share || shares_.back().label != label) shares_.push_back({label, 0});
    shares_.back().fraction += 1;
  }
  for (Share& share : std::span(shares_).subspan(first_share)) share.fraction /= static_cast<float>(count);
  nodes_[node].child = ~static_cast<std::int32_t>(leaves_.size());
  leaves_.push_back({static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(count),
                     static_cast<std::uint32_t>(first_share),
                     static_cast<std::uint32_t>(shares_.size() - first_share)});
}

void Tree::add_last(const Examples& examples, Random random) {
  const auto last = static_cast<std::uint32_t>(examples.rows.count - 1);
  std::size_t node = 0;
  while (nodes_[node].child >= 0) {
    node = nodes_[node].child + (examples.rows[last][nodes_[node].feature] > nodes_[node].threshold);
  }
  const Leaf leaf = leaves_[~nodes_[node].child];
  const int label = examples.labels[last];
  // A large leaf that one more example would hardly change waits for the next fit, which bounds the cost.
  constexpr std::size_t kLarge = 64;
  if (leaf.count > kLarge && (leaf.share_count > 1 || shares_[leaf.first_share].label == label)) return;

  std::vector<std::uint32_t> bag(held_.begin() + leaf.first, held_.begin() + leaf.first + leaf.count);
  bag.insert(std::ranges::upper_bound(bag, label, {}, [&](std::uint32_t held) { return examples.labels[held]; }), last);
  grow(examples, node, std::move(bag), random);
}

void Tree::vote(Rows rows, float weight, float* votes) const {
  // Rows descend together, a level at a time, so that the processor overlaps their loads and guesses no branch.
  constexpr std::uint32_t kTogether = 256;
  std::array<std::uint32_t, kTogether> descending;
  std::array<std::uint32_t, kTogether> at;
  for (std::size_t first = 0; first < rows.count; first += kTogether) {
    const Rows part = rows.slice(first, std::min<std::size_t>(kTogether, rows.count - first));
    for (std::uint32_t row = 0; row < part.count; ++row) descending[row] = row;
    at.fill(0);
    for (std::size_t left = nodes_[0].child >= 0 ? part.count : 0, kept = 0; left > 0; left = kept) {
      kept = 0;
      for (std::size_t i = 0; i < left; ++i) {
        const std::uint32_t row = descending[i];
        const Node& node = nodes_[at[row]];
        const std::uint32_t next = node.child + (part[row][node.feature] > node.threshold);
        at[row] = next;
        descending[kept] = row;
        kept += nodes_[next].child >= 0;
      }
    }
    for (std::size_t row = 0; row < part.count; ++row) {
      const Leaf& leaf = leaves_[~nodes_[at[row]].child];
      for (const Share& share : std::span(shares_).subspan(leaf.first_share, leaf.share_count)) {
        votes[share.label * rows.count + first + row] += weight * share.fraction;
      }
    }
  }
}

}  // namespace leadline::planner
