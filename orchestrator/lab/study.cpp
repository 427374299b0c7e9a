// A study's log and its state.
#include "orchestrator/lab/study.hpp"

#include <fmt/core.h>

namespace leadline {
namespace {

/// An import is announced by its last entry alone.
constexpr std::size_t kMaxEventsAtOnce = 1000;

enum class Move { kMade, kNeedless, kRefused };

Move transition(db::State from, db::State to) {
  using enum Move;
  // clang-format off
  constexpr Move kMoves[3][3] = {
      //              to active  to paused  to finished
      /* active   */ {kNeedless, kMade,     kMade},
      /* paused   */ {kMade,     kNeedless, kMade},
      /* finished */ {kMade,     kRefused,  kNeedless}};
  // clang-format on
  return kMoves[static_cast<int>(from)][static_cast<int>(to)];
}

}  // namespace

Actor::Actor(const Caller& caller, const Fields& arguments)
    : key(arguments.name("key", "")), owner(caller.role == Role::kOwner) {
  if (owner) name = arguments.name("by", "");
  anonymous = owner && name.empty();
  if (name.empty()) name = caller.name;
  robot = owner ? arguments.flag("robot") : caller.role == Role::kRobot;
}

Study::Study(StudyContext context, db::StudyRow row) : context_(std::move(context)), row_(std::move(row)) {}

void Study::create() {
  begin();
  if (row_.id == 0) row_.id = context_.file.add_study(row_);
}

void Study::load() {
  std::deque<db::Entry> stored;
  context_.file.read_log(row_.id, [&](db::Entry entry) { stored.push_back(std::move(entry)); });
  for (; !stored.empty(); stored.pop_front()) absorb(std::move(stored.front()));
}

void Study::record(std::vector<db::Entry> entries, const db::Attachments& bulk) {
  if (entries.empty() || is_replay_) return;
  const Time time = now();
  std::int64_t request = log_.next_request();
  std::int64_t sample = log_.next_sample();
  for (db::Entry& entry : entries) {
    entry.at = time;
    if (entry.kind == db::Kind::kRequest) entry.request = request++;
    if (entry.kind == db::Kind::kSample) entry.sample = sample++;
  }
  if (row_.id == 0) {
    row_.id = context_.file.add_study(row_, entries, bulk);
  } else {
    context_.file.append(row_.id, log_.entries().size(), entries, bulk);
  }
  for (db::Entry& entry : entries) {
    const bool announced = entries.size() <= kMaxEventsAtOnce || &entry == &entries.back();
    absorb(std::move(entry));
    if (announced) announce(log_.entries().back());
  }
}

void Study::absorb(db::Entry entry) {
  const db::Entry& added = log_.add(std::move(entry));
  apply(added);
  using enum db::Kind;
  if (added.kind == kSample || added.kind == kWithdrawal || added.kind == kResumed) review_due_ = true;
  if (added.kind == kFinished) review_due_ = false;
}

void Study::announce(const db::Entry& entry) const {
  context_.publish([&] {
    Json event = {{"type", db::name_of(entry.kind)},
                  {"study", row_.name},
                  {"state", db::name_of(log_.state())},
                  {"samples", log_.count()},
                  {"at", format_time(entry.at)}};
    if (!entry.who.empty()) event["by"] = entry.who;
    if (entry.request != 0) event["request"] = entry.request;
    if (entry.sample != 0) event["sample"] = entry.sample;
    if (!entry.reason.empty()) event["reason"] = entry.reason;
    return event;
  });
}

void Study::settle() {
  try {
    keep_time();
    if (review_due_) review();
  } catch (const db::DiskFull&) {
    // All of this follows from what is stored, so it can wait. The answer just committed must be acknowledged.
    review_due_ = true;
  }
}

void Study::review() {
  take_stock();
  const std::optional<std::string> end = ending();
  const db::Entry* change = log_.last_change();
  if (log_.state() == db::State::kActive && end) {
    record({{.kind = db::Kind::kFinished, .verdict = verdict(), .reason = *end}});
  } else if (log_.state() == db::State::kFinished) {
    if (change->who.empty() && !end) {
      record({{.kind = db::Kind::kResumed, .reason = "The study needs more samples after all."}});
    } else if (std::string latest = verdict(); latest != change->verdict) {
      record({{.kind = db::Kind::kFinished, .who = change->who, .verdict = latest, .reason = change->reason}});
    }
  }
  review_due_ = false;
}

Json Study::change_state(db::Kind kind, const Call& call) {
  const Fields arguments(call.arguments, "", {"by", "reason"});
  const Actor actor(call.caller, arguments);
  const db::State wanted = *db::state_after(kind);
  const Move move = transition(log_.state(), wanted);
  const bool complete = log_.state() == db::State::kFinished && wanted == db::State::kActive && ending();
  if (move == Move::kRefused || complete) {
    throw conflict(fmt::format("{} is finished. {}", row_.name, ending().value_or(log_.last_change()->reason)));
  }
  if (move == Move::kMade || (kind == db::Kind::kResumed && awaits_resume())) {
    record({{.kind = kind,
             .who = actor.name,
             .verdict = kind == db::Kind::kFinished ? verdict() : "",
             .reason = arguments.text("reason", fmt::format("It was {} by {}.", db::name_of(kind), actor.name))}});
    settle();
  }
  return status(call.caller);
}

}  // namespace leadline
