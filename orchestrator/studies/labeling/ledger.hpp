#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "db/entry.hpp"
#include "orchestrator/studies/labeling/labeling_spec.hpp"
#include "planner/labeling/learner.hpp"

namespace leadline {

/// How often a labeler's label matched another's on the same item.
struct Agreement {
  std::size_t compared = 0;
  std::size_t agreed = 0;
};

/// Who has had which item and what they said, and from that, who may have it next and what its label is.
///
/// Each labeler's latest label is their vote. The majority wins. A tie leaves the item unlabelled, and it goes to one
/// more labeler.
class Ledger {
 public:
  /// `spec` and every entry must outlive the ledger.
  explicit Ledger(const LabelingSpec& spec) : spec_(spec) {}

  /// Takes any entry that names an item.
  void apply(const db::Entry& entry, std::size_t item);

  /// Whether the planner may pick the item for `who`.
  bool is_free(std::size_t item, const std::string& who) const {
    return item >= touched_.size() || !touched_[item] || is_free_again(item, who);
  }
  /// Up to `count` items that wait for a second opinion or, for a person, were queued, and that `who` has not had.
  std::vector<std::size_t> waiting_for(const std::string& who, bool robot, std::size_t count) const;
  bool is_queued(std::size_t item) const;
  std::size_t items_touched() const { return histories_.size(); }

  std::optional<int> label(std::size_t item) const;
  bool has_vote(std::size_t item, const std::string& label) const;
  /// In the order of the items' first votes.
  const std::vector<planner::ItemLabel>& labels();
  /// Gives the learner whatever has changed since the last call.
  void teach(planner::Learner& learner);

  std::map<std::string, Agreement> agreement() const;

 private:
  struct History {
    std::vector<const db::Entry*> lent;  ///< Open requests.
    std::vector<const db::Entry*> told;  ///< Samples not withdrawn.
    std::optional<int> label;
    bool queued = false;

    std::map<std::string, const db::Entry*> votes() const;
    bool involves(const std::string& who) const;
    /// Unreachable, or tried with an unknown result.
    bool set_aside() const;
  };

  bool is_free_again(std::size_t item, const std::string& who) const;
  std::optional<int> majority(const History& history) const;
  bool wants_more(std::size_t item, const History& history) const;

  const LabelingSpec& spec_;
  std::unordered_map<std::size_t, History> histories_;
  std::vector<bool> touched_;
  std::set<std::size_t> waiting_;
  std::vector<planner::ItemLabel> labels_;
  bool reorder_due_ = false;
  std::optional<std::size_t> taught_;  ///< How many of `labels_` the learner has. Empty when it needs all anew.
};

}  // namespace leadline
