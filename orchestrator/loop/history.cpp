#include "orchestrator/lab/study_log.hpp"

#include <fmt/core.h>

#include "orchestrator/api/refusal.hpp"

namespace leadline {
namespace {

template <class List>
auto& numbered(List& list, std::int64_t number, std::string_view what) {
  if (number < 1 || number > std::ssize(list)) throw not_found(fmt::format("This study has no {} {}.", what, number));
  return list[number - 1];
}

}  // namespace

const db::Entry& StudyLog::add(db::Entry entry) {
  const db::Entry& added = entries_.emplace_back(std::move(entry));
  if (!added.key.empty()) keys_[{added.kind, added.who, added.key}].push_back(&added);
  switch (added.kind) {
    case db::Kind::kRequest:
      requests_.push_back({&added, entries_.size() - 1, added.expires_at});
      open_.insert(added.request);
      break;
    case db::Kind::kRenewal:
      requests_.at(added.request - 1).expires_at = added.expires_at;
      break;
    case db::Kind::kRelease:
      open_.erase(added.request);
      break;
    case db::Kind::kSample:
      samples_.push_back({&added});
      if (added.is_answer()) ++count_;
      if (added.request != 0) requests_.at(added.request - 1).sample = added.sample;
      open_.erase(added.request);
      break;
    case db::Kind::kWithdrawal:
      if (sample(added.sample).counts()) --count_;
      samples_.at(added.sample - 1).withdrawal = &added;
      break;
    default:
      if (db::state_after(added.kind)) change_ = &added;
  }
  return added;
}

const Request& StudyLog::request(std::int64_t number) const { return numbered(requests_, number, "request"); }
const Sample& StudyLog::sample(std::int64_t number) const { return numbered(samples_, number, "sample"); }

std::span<const db::Entry* const> StudyLog::keyed(db::Kind kind, const std::string& who, const std::string& key) const {
  if (key.empty()) return {};
  const auto found = keys_.find({kind, who, key});
  if (found == keys_.end()) return {};
  return found->second;
}

}  // namespace leadline
