#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace leadline::db {

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

enum class Kind {
  kRequest,
  kRenewal,
  kRelease,
  kSample,
  kWithdrawal,
  kPaused,
  kResumed,
  kFinished,
  kImport,
  kSiblings,
  kWarmUp,
  kItems,
  kQueued,
  kAssessed,
  kWindowOpened,
  kWindowClosed,
  kRobotWaiting,
};

enum class Outcome { kAnswered, kSkipped, kUnreachable, kFault, kUnknown };

enum class State { kActive, kPaused, kFinished };

/// The spellings in the lab file, which are also those of the HTTP calls.
std::string_view name_of(Kind kind);
std::string_view name_of(Outcome outcome);
std::string_view name_of(State state);
Kind kind_named(std::string_view name);
Outcome outcome_named(std::string_view name);
State state_named(std::string_view name);

/// The state that an entry of this kind puts its study in, if it changes it.
std::optional<State> state_after(Kind kind);

/// One row of a study's log. Zero and empty mean absent. docs/lab-file.md says which kinds use which fields.
struct Entry {
  Kind kind = Kind::kRequest;
  Time at;
  std::string who;
  bool robot = false;
  std::string key;
  std::int64_t request = 0;
  std::int64_t sample = 0;
  std::string purpose;

  std::optional<double> distance_mm;
  std::string item;
  std::string rule;
  std::optional<double> score;
  std::int64_t samples_seen = 0;
  std::optional<Time> expires_at;

  Outcome outcome = Outcome::kAnswered;
  std::optional<double> true_mm;
  std::optional<double> reading_mm;
  std::int64_t readings = 0;
  std::optional<double> spread_mm;
  std::string camera;
  std::string label;

  std::string verdict;
  std::string reason;
  std::string detail;  ///< JSON.

  /// A measurement or a label, as opposed to a skip or a fault.
  bool is_answer() const { return kind == Kind::kSample && outcome == Outcome::kAnswered; }

  bool operator==(const Entry&) const = default;
};

}  // namespace leadline::db
