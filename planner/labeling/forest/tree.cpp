#include "planner/labeling/forest/tree.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "planner/labeling/forest/split.hpp"
#include "planner/numeric/archive.hpp"

namespace leadline::planner {
namespace {

using Bag = std::span<std::uint32_t>;

/// Moves the examples that go to the low side to the front, keeping the order on both sides. Returns the two sides.
std::pair<Bag, Bag> partition_bag(Rows rows, Bag bag, Split split, std::vector<std::uint32_t>& spare) {
  if (spare.size() < bag.size()) spare.resize(bag.size());
  std::size_t low = 0;
  std::size_t high = 0;
  for (const std::uint32_t example : bag) {
    const bool goes_low = rows[example][split.feature] <= split.threshold;
    bag[low] = spare[high] = example;
    low += goes_low;
    high += !goes_low;
  }
  std::copy_n(spare.begin(), high, bag.subspan(low).begin());
  return {bag.first(low), bag.subspan(low)};
}

/// A stored node's code is its kind plus `kNodeKinds` times its feature or label. A kind is the number of nodes that it
/// links to.
enum NodeKind : std::uint32_t { kLastTally, kTally, kSplit, kNodeKinds };

}  // namespace

Tree::Tree(const Examples& examples, std::vector<std::uint32_t> bag, Random random) : nodes_(1) {
  grow(examples, 0, bag, random);
}

void Tree::grow(const Examples& examples, std::uint32_t node, Bag bag, Random& random) {
  const auto label_of = [&](std::uint32_t example) { return examples.labels[example]; };
  std::vector<std::uint32_t> spare;
  std::vector<std::pair<std::uint32_t, Bag>> stack{{node, bag}};
  while (!stack.empty()) {
    const auto [at, part] = stack.back();
    stack.pop_back();
    if (const std::optional<Split> split = choose_split(examples, part, random)) {
      const auto [low, high] = partition_bag(examples.rows, part, *split, spare);
      const auto child = static_cast<std::int32_t>(nodes_.size());
      nodes_[at] = {.link = child, .feature = split->feature, .threshold = split->threshold};
      nodes_.resize(child + 2);
      stack.emplace_back(child, low);
      stack.emplace_back(child + 1, high);
      continue;
    }
    nodes_[at] = {.label = static_cast<std::uint32_t>(label_of(part.front())), .count = 0};
    for (auto first = part.begin(), end = first; first != part.end(); first = end) {
      end = std::ranges::upper_bound(first, part.end(), label_of(*first), {}, label_of);
      tally(at, label_of(*first), end - first);
    }
  }
}

std::uint32_t Tree::leaf_of(std::span<const float> row) const {
  std::uint32_t at = 0;
  while (nodes_[at].is_split()) at = nodes_[at].child(row);
  return at;
}

void Tree::tally(std::uint32_t leaf, std::uint32_t label, std::uint32_t count) {
  std::uint32_t at = leaf;
  while (nodes_[at].label != label && nodes_[at].next_tally() != 0) at = nodes_[at].next_tally();
  if (nodes_[at].label == label) {
    nodes_[at].count += count;
  } else {
    nodes_[at].link = ~static_cast<std::int32_t>(nodes_.size());
    nodes_.push_back({.label = label, .count = count});
  }
}

void Tree::add(std::span<const float> row, int label) { tally(leaf_of(row), label, 1); }

void Tree::remove(std::span<const float> row, int label) {
  std::uint32_t before = 0;
  std::uint32_t at = 0;
  while (nodes_[at].is_split()) before = std::exchange(at, nodes_[at].child(row));
  while (std::cmp_not_equal(nodes_[at].label, label)) {
    if (nodes_[at].next_tally() == 0) return;
    before = std::exchange(at, nodes_[at].next_tally());
  }
  Node& found = nodes_[at];
  Node& above = nodes_[before];
  if (found.count > 1) {
    --found.count;
  } else if (found.next_tally() != 0) {
    found = nodes_[found.next_tally()];
  } else if (above.is_split()) {
    above = nodes_[std::cmp_equal(at, above.link) ? at + 1 : at - 1];
  } else {
    above.link = ~0;
  }
}

void Tree::grow_leaves(const Examples& examples, std::span<const std::uint32_t> bag, std::vector<std::uint32_t> fresh,
                       Random random) {
  std::erase_if(fresh, [&](std::uint32_t one) { return nodes_[leaf_of(examples.rows[one])].next_tally() == 0; });
  if (fresh.empty()) return;

  // The bag is dealt out again, along the paths to those leaves alone.
  struct Pending {
    std::uint32_t node;
    Bag bag, fresh;
  };
  std::vector<std::uint32_t> dealt(bag.begin(), bag.end());
  std::vector<std::uint32_t> spare;
  std::vector<Pending> stack{{0, dealt, fresh}};
  while (!stack.empty()) {
    const Pending next = stack.back();
    stack.pop_back();
    if (next.fresh.empty()) continue;
    const Node node = nodes_[next.node];
    if (node.is_split()) {
      const auto [low, high] = partition_bag(examples.rows, next.bag, {node.feature, node.threshold}, spare);
      const auto [fresh_low, fresh_high] =
          partition_bag(examples.rows, next.fresh, {node.feature, node.threshold}, spare);
      stack.push_back({static_cast<std::uint32_t>(node.link), low, fresh_low});
      stack.push_back({static_cast<std::uint32_t>(node.link + 1), high, fresh_high});
    } else {
      std::ranges::stable_sort(next.bag, {}, [&](std::uint32_t example) { return examples.labels[example]; });
      grow(examples, next.node, next.bag, random);
    }
  }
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
    for (std::size_t left = nodes_[0].is_split() ? part.count : 0, kept = 0; left > 0; left = kept) {
      kept = 0;
      for (std::size_t i = 0; i < left; ++i) {
        const std::uint32_t row = descending[i];
        const std::uint32_t next = nodes_[at[row]].child(part[row]);
        at[row] = next;
        descending[kept] = row;
        kept += nodes_[next].is_split();
      }
    }
    for (std::size_t row = 0; row < part.count; ++row) {
      const Node& leaf = nodes_[at[row]];
      float* const own = votes + first + row;
      if (leaf.next_tally() == 0) {
        own[leaf.label * rows.count] += weight;
        continue;
      }
      const auto next = [&](const Node* node) { return node->next_tally() ? &nodes_[node->next_tally()] : nullptr; };
      float total = 0;
      for (const Node* node = &leaf; node; node = next(node)) total += static_cast<float>(node->count);
      for (const Node* node = &leaf; node; node = next(node)) {
        own[node->label * rows.count] += weight * (static_cast<float>(node->count) / total);
      }
    }
  }
}

// Breadth first, so that no link need be stored, and none can be wrong.
void Tree::save(ArchiveWriter& archive) const {
  std::vector<std::uint32_t> order{0};
  std::vector<std::uint32_t> codes;
  std::vector<std::uint32_t> counts;
  std::vector<float> thresholds;
  for (std::size_t place = 0; place < order.size(); ++place) {
    const Node& node = nodes_[order[place]];
    if (node.is_split()) {
      codes.push_back(kSplit + kNodeKinds * node.feature);
      thresholds.push_back(node.threshold);
      order.push_back(node.link);
      order.push_back(node.link + 1);
    } else {
      codes.push_back((node.next_tally() != 0 ? kTally : kLastTally) + kNodeKinds * node.label);
      counts.push_back(node.count);
      if (node.next_tally() != 0) order.push_back(node.next_tally());
    }
  }
  archive.write_narrowed(codes);
  archive.write_narrowed(counts);
  archive(thresholds);
}

void Tree::load(ArchiveReader& archive, const FitShape& shape) {
  const std::vector<std::uint32_t> codes = archive.read_narrowed();
  const std::vector<std::uint32_t> counts = archive.read_narrowed();
  std::vector<float> thresholds;
  archive(thresholds);
  const auto is_split = [](std::uint32_t code) { return code % kNodeKinds == kSplit; };
  require_sound(std::ranges::count_if(codes, is_split) == std::ssize(thresholds) &&
                    codes.size() == thresholds.size() + counts.size() && std::ranges::count(counts, 0) == 0,
                "a tree lacks a threshold or a count");

  nodes_.clear();
  nodes_.reserve(codes.size() + codes.size() / 8);  // Or the next example would move them all.
  auto threshold = thresholds.begin();
  auto count = counts.begin();
  std::int32_t linked = 1;
  for (const std::uint32_t code : codes) {
    const std::uint32_t kind = code % kNodeKinds;
    const std::uint32_t index = code / kNodeKinds;
    require_sound(std::ssize(nodes_) < linked && linked + kind <= codes.size() &&
                      (kind != kTally || !is_split(codes[linked])) &&
                      index < (kind == kSplit ? shape.features : shape.classes),
                  "a tree has a branch that leads nowhere");
    nodes_.push_back(kind == kSplit ? Node{.link = linked, .feature = index, .threshold = *threshold++}
                                    : Node{.link = ~(kind == kTally ? linked : 0), .label = index, .count = *count++});
    linked += static_cast<std::int32_t>(kind);
  }
  require_sound(!nodes_.empty(), "a tree is empty");
}

}  // namespace leadline::planner
