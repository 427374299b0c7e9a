#include "orchestrator/loop/replay.hpp"

#include <deque>

#include "orchestrator/loop/stored_events.hpp"

namespace leadline {
namespace {

api::ReplayedPick replayed_pick(const event::Asked& pick) {
  api::ReplayedPick described{.purpose = pick.purpose, .score = pick.score};
  if (const auto* distance = std::get_if<event::Distance>(&pick.subject)) described.distance_mm = distance->distance_mm;
  if (const auto* item = std::get_if<event::Item>(&pick.subject)) described.item = item->item;
  return described;
}

}  // namespace

api::Replayed replay(db::LabFile& file, const db::StudyRow& row,
                     const std::function<std::unique_ptr<Study>(const api::Document&)>& make) {
  std::vector<Entry> entries;
  read_entries(file, row.id, [&](Entry entry) { entries.push_back(std::move(entry)); });
  api::Document settings{row.spec};
  std::unique_ptr<Study> study = make(settings);
  api::Replayed replayed;
  std::deque<event::Asked> derived;
  for (std::size_t position = 0; position < entries.size(); ++position) {
    const Entry& entry = entries[position];
    if (const auto* amended = entry.as<event::Amended>()) {
      settings = api::merge(settings, amended->detail);
      study = make(settings);
      for (const Entry& earlier : std::span(entries).first(position)) study->apply(earlier);
    }
    if (const auto* asked = entry.as<event::Asked>(); asked != nullptr && !asked->retake_of) {
      if (asked->batch || derived.empty()) {
        const std::vector<event::Asked> picks = study->pick(entry.by, asked->batch.value_or(1));
        derived.assign(picks.begin(), picks.end());
      }
      if (derived.empty() || derived.front().subject != asked->subject || derived.front().purpose != asked->purpose) {
        replayed.difference = {asked->request, asked->samples_seen, entry.at, replayed_pick(*asked)};
        if (!derived.empty()) replayed.difference->derived = replayed_pick(derived.front());
        break;
      }
      derived.pop_front();
      ++replayed.picks;
    }
    study->apply(entry);
  }
  return replayed;
}

}  // namespace leadline
