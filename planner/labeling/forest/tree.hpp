#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "planner/labeling/classifier.hpp"

namespace leadline::planner {

/// A randomised decision tree that can take one more example without being grown again.
class Tree {
 public:
  /// Grows on the examples whose numbers are in `bag`: at least one, sorted by label.
  Tree(const Examples& examples, std::vector<std::uint32_t> bag, Random random);

  /// Puts the last of `examples` in its leaf, and grows that leaf further if they disagree.
  void add_last(const Examples& examples, Random random);

  /// Adds `weight` times each row's class probabilities to `votes`, which is [class][row].
  void vote(Rows rows, float weight, float* votes) const;

 private:
  /// A row goes to `child` if its feature is at most the threshold, else to the node after that.
  struct Node {
    std::int32_t child = 0;  ///< For a leaf, ~(its place in `leaves_`), which is negative.
    std::uint32_t feature = 0;
    float threshold = 0;
  };

  /// A run of `held_`, sorted by label.
  struct Leaf {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    std::uint32_t first_share = 0;  ///< Its run of `shares_`.
    std::uint32_t share_count = 0;
  };

  struct Share {
    int label = 0;
    float fraction = 0;
  };

  void grow(const Examples& examples, std::size_t node, std::vector<std::uint32_t> bag, Random random);
  void make_leaf(const Examples& examples, std::size_t node, std::size_t first, std::size_t count);

  std::vector<Node> nodes_;
  std::vector<Leaf> leaves_;
  std::vector<Share> shares_;
  std::vector<std::uint32_t> held_;
};

}  // namespace leadline::planner
