// Deriving a recorded study's picks again, from its log alone.
#include <algorithm>
#include <iterator>

#include "orchestrator/lab/study.hpp"

namespace leadline {
namespace {

bool is_planned(const db::Entry& entry) { return entry.kind == db::Kind::kRequest && entry.reason != "retake"; }

bool is_same_pick(const db::Entry& a, const db::Entry& b) {
  return a.distance_mm == b.distance_mm && a.item == b.item && a.purpose == b.purpose;
}

Json pick_json(const db::Entry& pick) {
  Json json = {{"purpose", pick.purpose}};
  if (pick.distance_mm) json["distance_mm"] = *pick.distance_mm;
  if (!pick.item.empty()) json["item"] = pick.item;
  if (pick.score) json["score"] = *pick.score;
  return json;
}

/// The requests at the front of `entries` that one `ask` may have made.
std::vector<db::Entry> leading_requests(const std::deque<db::Entry>& entries) {
  const db::Entry& first = entries.front();
  const auto end = std::ranges::find_if_not(entries, [&](const db::Entry& entry) {
    return is_planned(entry) && entry.at == first.at && entry.who == first.who && entry.key == first.key;
  });
  return {entries.begin(), end};
}

Json first_difference(const std::vector<db::Entry>& recorded, const std::vector<db::Entry>& derived) {
  const auto [was, is] = std::ranges::mismatch(recorded, derived, is_same_pick);
  Json json = {{"request", was->request},
               {"samples_seen", was->samples_seen},
               {"at", format_time(was->at)},
               {"recorded", pick_json(*was)}};
  if (is != derived.end()) json["derived"] = pick_json(*is);
  return json;
}

}  // namespace

std::vector<db::Entry> Study::pick_again(const db::Entry& asked, std::size_t count) {
  const Json arguments = {{"by", asked.who}, {"robot", asked.robot}};
  const Actor actor({}, Fields(arguments, "", {"by", "robot"}));
  Offer offered = offer(actor, {.count = count});
  // A calibration hands back its open requests before it makes new ones.
  if (!offered.again.empty()) offered = offer(actor, {.count = count + log_.open_requests().size()});
  return std::move(offered.fresh);
}

Json Study::replay() {
  std::deque<db::Entry> rest;
  context_.file.read_log(row_.id, [&](db::Entry entry) { rest.push_back(std::move(entry)); });
  is_replay_ = true;
  std::size_t picks = 0;
  while (!rest.empty()) {
    context_.clock = [time = rest.front().at] { return time; };
    std::size_t count = 1;
    if (const std::vector<db::Entry> recorded = leading_requests(rest); !recorded.empty()) {
      // Two asks within a millisecond look like one in the log, so shorter batches are tried too.
      const auto derives = [&](std::size_t size) {
        return std::ranges::equal(pick_again(recorded[0], size), std::span(recorded).first(size), is_same_pick);
      };
      for (count = recorded.size(); count > 0 && !derives(count);) --count;
      if (count == 0) {
        return {{"picks", picks}, {"difference", first_difference(recorded, pick_again(recorded[0], recorded.size()))}};
      }
      picks += count;
    }
    for (; count > 0; --count, rest.pop_front()) absorb(std::move(rest.front()));
  }
  return {{"picks", picks}};
}

}  // namespace leadline
