#include "orchestrator/studies/labeling/ledger.hpp"

#include <algorithm>

#include "planner/numeric/random.hpp"

namespace leadline {

std::map<std::string, const db::Entry*> Ledger::History::votes() const {
  std::map<std::string, const db::Entry*> latest;
  for (const db::Entry* sample : told) {
    if (sample->is_answer()) latest[sample->who] = sample;
  }
  return latest;
}

bool Ledger::History::involves(const std::string& who) const {
  const auto theirs = [&](const db::Entry* entry) { return entry->who == who; };
  return std::ranges::any_of(lent, theirs) || std::ranges::any_of(told, theirs);
}

bool Ledger::History::set_aside() const {
  return std::ranges::any_of(told, [](const db::Entry* sample) {
    return sample->outcome == db::Outcome::kUnreachable || sample->outcome == db::Outcome::kUnknown;
  });
}

void Ledger::apply(const db::Entry& entry, std::size_t item) {
  using enum db::Kind;
  if (item >= touched_.size()) touched_.resize(item + 1);
  touched_[item] = true;
  History& history = histories_[item];
  const bool had_votes = std::ranges::any_of(history.told, &db::Entry::is_answer);

  std::erase_if(history.lent, [&](const db::Entry* asked) { return asked->request == entry.request; });
  if (entry.kind == kRequest) history.lent.push_back(&entry);
  if (entry.kind == kSample) history.told.push_back(&entry);
  if (entry.kind == kWithdrawal) {
    std::erase_if(history.told, [&](const db::Entry* sample) { return sample->sample == entry.sample; });
  }
  if (entry.kind == kQueued) history.queued = true;
  if (entry.is_answer() && !entry.robot) history.queued = false;

  const std::optional<int> before = std::exchange(history.label, majority(history));
  if (entry.is_answer() && !had_votes) {
    labels_.push_back({item, *history.label});
  } else if (history.label != before || entry.kind == kWithdrawal) {
    reorder_due_ = true;
  }
  if (wants_more(item, history)) {
    waiting_.insert(item);
  } else {
    waiting_.erase(item);
  }
}

std::optional<int> Ledger::majority(const History& history) const {
  std::map<int, int> tally;
  for (const auto& [who, vote] : history.votes()) {
    ++tally[static_cast<int>(std::ranges::find(spec_.classes(), vote->label) - spec_.classes().begin())];
  }
  const auto votes = &std::pair<const int, int>::second;
  const auto best = std::ranges::max_element(tally, {}, votes);
  if (best == tally.end() || std::ranges::count(tally, best->second, votes) > 1) return std::nullopt;
  return best->first;
}

bool Ledger::wants_more(std::size_t item, const History& history) const {
  if (history.queued && history.lent.empty()) return true;
  if (history.set_aside()) return false;
  const auto votes = history.votes();
  if (!votes.empty() && !history.label) return history.lent.empty();
  if (std::ranges::any_of(votes, [](const auto& vote) { return vote.second->purpose == "import"; })) return false;
  const std::size_t opinions = votes.size() + history.lent.size();
  return opinions > 0 && std::cmp_less(opinions, spec_.overlap) &&
         planner::Random(~spec_.planner.seed).fork(item).chance(spec_.overlap_share);
}

bool Ledger::is_free_again(std::size_t item, const std::string& who) const {
  const History& history = histories_.at(item);
  return !history.queued && history.lent.empty() && std::ranges::none_of(history.told, &db::Entry::is_answer) &&
         !history.set_aside() && !history.involves(who);
}

std::vector<std::size_t> Ledger::waiting_for(const std::string& who, bool robot, std::size_t count) const {
  std::vector<std::size_t> items;
  for (const std::size_t item : waiting_) {
    const History& history = histories_.at(item);
    if (!history.involves(who) && !(robot && history.queued)) items.push_back(item);
  }
  std::ranges::stable_partition(items, [&](std::size_t item) { return is_queued(item); });
  items.resize(std::min(items.size(), count));
  return items;
}

bool Ledger::is_queued(std::size_t item) const { return histories_.contains(item) && histories_.at(item).queued; }

std::optional<int> Ledger::label(std::size_t item) const {
  return histories_.contains(item) ? histories_.at(item).label : std::nullopt;
}

bool Ledger::has_vote(std::size_t item, const std::string& label) const {
  return histories_.contains(item) && std::ranges::count(histories_.at(item).told, label, &db::Entry::label) > 0;
}

const std::vector<planner::ItemLabel>& Ledger::labels() {
  if (!std::exchange(reorder_due_, false)) return labels_;
  std::map<std::int64_t, planner::ItemLabel> by_first_vote;
  for (const auto& [item, history] : histories_) {
    if (!history.label) continue;
    by_first_vote[(*std::ranges::find_if(history.told, &db::Entry::is_answer))->sample] = {item, *history.label};
  }
  labels_.clear();
  for (const auto& [sample, label] : by_first_vote) labels_.push_back(label);
  taught_.reset();
  return labels_;
}

void Ledger::teach(planner::Learner& learner) {
  const std::vector<planner::ItemLabel>& all = labels();
  if (!taught_) learner.set_labels(all);
  for (std::size_t next = taught_.value_or(all.size()); next < all.size(); ++next) learner.add_label(all[next]);
  taught_ = all.size();
}

std::map<std::string, Agreement> Ledger::agreement() const {
  std::map<std::string, Agreement> by_labeler;
  for (const auto& [item, history] : histories_) {
    if (history.told.size() < 2) continue;
    const auto votes = history.votes();
    for (const auto& [who, vote] : votes) {
      for (const auto& [other, other_vote] : votes) {
        if (other == who) continue;
        ++by_labeler[who].compared;
        if (vote->label == other_vote->label) ++by_labeler[who].agreed;
      }
    }
  }
  return by_labeler;
}

}  // namespace leadline
