#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "db/entry.hpp"

namespace leadline {

struct Request {
  const db::Entry* asked = nullptr;
  std::size_t position = 0;  ///< In the log.
  std::optional<db::Time> expires_at;
  std::int64_t sample = 0;  ///< The latest one told for it.
};

struct Sample {
  const db::Entry* told = nullptr;
  const db::Entry* withdrawal = nullptr;

  /// A measurement or label that the model learns from.
  bool counts() const { return withdrawal == nullptr && told->is_answer(); }
};

/// What a study's entries add up to, whatever its kind. Requests and samples are numbered from 1.
class StudyLog {
 public:
  StudyLog() = default;
  StudyLog(const StudyLog&) = delete;
  StudyLog& operator=(const StudyLog&) = delete;

  /// Returns the stored entry, which never moves.
  const db::Entry& add(db::Entry entry);

  const std::deque<db::Entry>& entries() const { return entries_; }
  const std::vector<Request>& requests() const { return requests_; }
  const std::vector<Sample>& samples() const { return samples_; }
  const std::set<std::int64_t>& open_requests() const { return open_; }

  /// These throw a 404 Refusal for a number that has not been given out.
  const Request& request(std::int64_t number) const;
  const Sample& sample(std::int64_t number) const;

  std::int64_t next_request() const { return std::ssize(requests_) + 1; }
  std::int64_t next_sample() const { return std::ssize(samples_) + 1; }

  /// How many samples count.
  std::int64_t count() const { return count_; }

  db::State state() const { return change_ != nullptr ? *db::state_after(change_->kind) : db::State::kActive; }
  /// The entry that set the state, if any.
  const db::Entry* last_change() const { return change_; }

  /// What an earlier call with this client's key recorded.
  std::span<const db::Entry* const> keyed(db::Kind kind, const std::string& who, const std::string& key) const;

 private:
  std::deque<db::Entry> entries_;
  std::vector<Request> requests_;
  std::vector<Sample> samples_;
  std::set<std::int64_t> open_;
  std::map<std::tuple<db::Kind, std::string, std::string>, std::vector<const db::Entry*>> keys_;
  std::int64_t count_ = 0;
  const db::Entry* change_ = nullptr;
};

}  // namespace leadline
