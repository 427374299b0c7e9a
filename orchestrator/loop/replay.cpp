#include "orchestrator/loop/replay.hpp"

#include <algorithm>

#include "orchestrator/loop/stored_events.hpp"

namespace leadline {
namespace {

bool is_same_pick(const event::Asked& a, const event::Asked& b) {
  return a.subject == b.subject && a.purpose == b.purpose;
}

api::ReplayedPick replayed_pick(const event::Asked& pick) {
  api::ReplayedPick described{.purpose = pick.purpose, .score = pick.score};
  if (const auto* distance = std::get_if<event::Distance>(&pick.subject)) described.distance_mm = distance->distance_mm;
  if (const auto* item = std::get_if<event::Item>(&pick.subject)) described.item = item->item;
  return described;
}

/// The planner's picks at the front of `entries` that one `ask` may have made.
std::vector<event::Asked> leading_picks(std::span<const Entry> entries) {
  std::vector<event::Asked> picks;
  const Entry& first = entries.front();
  for (const Entry& entry : entries) {
    const auto* asked = entry.as<event::Asked>();
    if (asked == nullptr || asked->retake_of) break;
    if (entry.at != first.at || entry.by.name != first.by.name || entry.key != first.key) break;
    picks.push_back(*asked);
  }
  return picks;
}

/// How many of them the study derives again. Two asks within a millisecond look like one, so it tries fewer too.
std::size_t picks_derived(Study& study, const Author& asker, std::span<const event::Asked> recorded) {
  std::size_t count = recorded.size();
  while (count > 0 && !std::ranges::equal(study.pick(asker, count), recorded.first(count), is_same_pick)) --count;
  return count;
}

api::ReplayDifference first_difference(Study& study, const Entry& first, const std::vector<event::Asked>& recorded) {
  const std::vector<event::Asked> derived = study.pick(first.by, recorded.size());
  const auto [was, is] = std::ranges::mismatch(recorded, derived, is_same_pick);
  return {was->request, was->samples_seen, first.at, replayed_pick(*was),
          is != derived.end() ? std::optional(replayed_pick(*is)) : std::nullopt};
}

}  // namespace

api::Replayed replay(db::LabFile& file, const db::StudyRow& row,
                     const std::function<std::unique_ptr<Study>(const api::Document&)>& make) {
  std::vector<Entry> entries;
  read_entries(file, row.id, [&](Entry entry) { entries.push_back(std::move(entry)); });
  api::Document settings{row.spec};
  std::unique_ptr<Study> study = make(settings);
  api::Replayed replayed;
  for (std::size_t end = 0; end < entries.size();) {
    const Entry& next = entries[end];
    if (const auto* amended = next.as<event::Amended>()) {
      settings = api::merge(settings, amended->detail);
      study = make(settings);
    }
    const std::vector<event::Asked> recorded = leading_picks(std::span(entries).subspan(end));
    const std::size_t derived = picks_derived(*study, next.by, recorded);
    if (derived == 0 && !recorded.empty()) return {replayed.picks, first_difference(*study, next, recorded)};
    replayed.picks += static_cast<std::int64_t>(derived);
    end += std::max<std::size_t>(derived, 1);
    while (std::cmp_less(study->history().length(), end)) study->apply(entries[study->history().length()]);
  }
  return replayed;
}

}  // namespace leadline
