#include "db/entry.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <fmt/core.h>

namespace leadline::db {
namespace {

// In the order of their enums. Stored in users' files, so never respelt.
constexpr auto kKindNames = std::to_array<std::string_view>(
    {"request", "renewal", "release", "sample", "withdrawal", "paused", "resumed", "finished", "import", "siblings",
     "warm_up", "items", "queued", "assessed", "window_opened", "window_closed", "robot_waiting"});
constexpr auto kOutcomeNames =
    std::to_array<std::string_view>({"answered", "skipped", "unreachable", "fault", "unknown"});
constexpr auto kStateNames = std::to_array<std::string_view>({"active", "paused", "finished"});

template <class Enum>
Enum value_named(const auto& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw std::runtime_error(fmt::format("The lab file holds the unknown word '{}'.", name));
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view name_of(Kind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }
std::string_view name_of(Outcome outcome) { return kOutcomeNames.at(static_cast<std::size_t>(outcome)); }
std::string_view name_of(State state) { return kStateNames.at(static_cast<std::size_t>(state)); }

Kind kind_named(std::string_view name) { return value_named<Kind>(kKindNames, name); }
Outcome outcome_named(std::string_view name) { return value_named<Outcome>(kOutcomeNames, name); }
State state_named(std::string_view name) { return value_named<State>(kStateNames, name); }

std::optional<State> state_after(Kind kind) {
  if (kind == Kind::kPaused) return State::kPaused;
  if (kind == Kind::kResumed) return State::kActive;
  if (kind == Kind::kFinished) return State::kFinished;
  return std::nullopt;
}

}  // namespace leadline::db
