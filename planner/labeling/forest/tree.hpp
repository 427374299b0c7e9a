#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "planner/labeling/classifier.hpp"

namespace leadline::planner {

/// A randomised decision tree that can take in an example, or give one up, without being grown again. Its leaves only
/// count their examples: to list them would take more memory than all the rest.
class Tree {
 public:
  Tree() = default;
  /// Grows on the examples whose numbers are in `bag`: at least one, sorted by label.
  Tree(const Examples& examples, std::vector<std::uint32_t> bag, Random random);

  /// Counts an example in its leaf.
  void add(std::span<const float> row, int label);
  /// Takes it out again. A leaf that is left empty goes, with the split that made it.
  void remove(std::span<const float> row, int label);

  /// Grows further each leaf that holds one of the `fresh` examples and more than one class. `bag` is all that the tree
  /// counts, in ascending order.
  void grow_leaves(const Examples& examples, std::span<const std::uint32_t> bag, std::vector<std::uint32_t> fresh,
                   Random random);

  /// Adds `weight` times each row's class probabilities to `votes`, which is [class][row].
  void vote(Rows rows, float weight, float* votes) const;

  void save(ArchiveWriter& archive) const;
  void load(ArchiveReader& archive, const FitShape& shape);

 private:
  /// A split, or a leaf's tally of one class. A leaf of several classes is a chain of tallies.
  struct Node {
    /// Of a split: the node for rows at or below the threshold, which the node for the others follows. Of a tally:
    /// ~(the next tally), which is negative.
    std::int32_t link = ~0;
    union {
      std::uint32_t feature = 0;
      std::uint32_t label;
    };
    union {
      float threshold = 0;
      std::uint32_t count;
    };

    [[nodiscard]] bool is_split() const { return link >= 0; }
    [[nodiscard]] std::uint32_t child(std::span<const float> row) const { return link + (row[feature] > threshold); }
    /// Zero after the last.
    [[nodiscard]] std::uint32_t next_tally() const { return ~link; }
  };

  [[nodiscard]] std::uint32_t leaf_of(std::span<const float> row) const;
  void grow(const Examples& examples, std::uint32_t node, std::span<std::uint32_t> bag, Random& random);
  void tally(std::uint32_t leaf, std::uint32_t label, std::uint32_t count);

  std::vector<Node> nodes_;
};

}  // namespace leadline::planner
