// Storing answers once, and taking them back: tell, undo and withdraw.
#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/core.h>

#include "orchestrator/lab/study.hpp"

namespace leadline {
namespace {

bool same_answer(const db::Entry& a, const db::Entry& b) {
  const auto content = [](const db::Entry& e) {
    return std::tie(e.request, e.outcome, e.true_mm, e.reading_mm, e.label, e.item);
  };
  return content(a) == content(b);
}

}  // namespace

db::Entry withdrawal_of(const db::Entry& told, const std::string& who, const std::string& reason) {
  return {.kind = db::Kind::kWithdrawal,
          .who = who,
          .sample = told.sample,
          .item = told.item,
          .outcome = told.outcome,
          .reason = reason};
}

Json Study::tell(const Call& call) {
  const Fields arguments(call.arguments, "", {"request", "by", "key", "robot", "outcome", "reason"}, answer_keys());
  const Actor actor(call.caller, arguments);
  db::Entry answer{.kind = db::Kind::kSample, .reason = arguments.text("reason", "")};
  answer.outcome = db::outcome_named(
      arguments.choice("outcome", {"answered", "skipped", "unreachable", "fault", "unknown"}, "answered"));
  if (const Request* request = own_request(arguments, actor)) {
    answer.request = request->asked->request;
    answer.distance_mm = request->asked->distance_mm;
    answer.item = request->asked->item;
  }
  return take_answer(arguments, std::move(answer), actor);
}

const db::Entry* Study::earlier_answer(std::int64_t request, const Actor& actor) const {
  const db::Entry* asked = request != 0 ? log_.request(request).asked : nullptr;
  const std::string& teller = actor.anonymous && asked != nullptr ? asked->who : actor.name;
  if (const auto keyed = log_.keyed(db::Kind::kSample, teller, actor.key); !keyed.empty()) return keyed.front();
  if (request == 0 || log_.request(request).sample == 0) return nullptr;
  const Sample& sample = log_.sample(log_.request(request).sample);
  // Whoever took their own answer back may answer afresh. What another withdrew, a retry must not bring back.
  const bool taken_back = sample.withdrawal != nullptr && sample.withdrawal->who == actor.name;
  return taken_back ? nullptr : sample.told;
}

Json Study::store(db::Entry answer, const Actor& actor, const db::Attachments& bulk, std::vector<db::Entry> preceding) {
  answer.who = actor.name;
  answer.robot = actor.robot;
  answer.key = actor.key;
  if (answer.request != 0) {
    const db::Entry& asked = *log_.request(answer.request).asked;
    answer.purpose = asked.purpose;
    if (actor.anonymous) answer.who = asked.who;
    if (answer.who == asked.who) answer.robot = asked.robot;
  }
  if (const db::Entry* earlier = earlier_answer(answer.request, actor)) {
    if (same_answer(*earlier, answer)) return acknowledge(*earlier);
    if (!actor.key.empty() && earlier->key == actor.key) {
      throw conflict(fmt::format("The key \"{}\" was used for another answer, sample {}.", actor.key, earlier->sample));
    }
    if (log_.sample(earlier->sample).withdrawal == nullptr) {
      if (earlier->outcome != db::Outcome::kUnknown) {
        throw conflict(fmt::format("Request {} already has another answer, sample {}; undo that first to change it.",
                                   answer.request, earlier->sample));
      }
      preceding.push_back(withdrawal_of(*earlier, answer.who, "answered late"));
    }
  }
  preceding.push_back(std::move(answer));
  record(std::move(preceding), bulk);
  const db::Entry& told = log_.entries().back();
  settle();
  return acknowledge(told);
}

Json Study::acknowledge(const db::Entry& told) {
  Json reply;
  reply["sample"] = told.sample;
  reply["suspect"] = suspect(told.sample);
  reply["state"] = db::name_of(log_.state());
  reply["samples"] = log_.count();
  return reply;
}

const Sample& Study::last_sample_of(const Actor& actor) const {
  const bool anyones = actor.anonymous || (actor.owner && !lease_end());
  const auto last = std::find_if(log_.samples().rbegin(), log_.samples().rend(), [&](const Sample& sample) {
    return sample.withdrawal == nullptr && (anyones || sample.told->who == actor.name);
  });
  if (last == log_.samples().rend()) {
    throw conflict(anyones ? "There is no sample to undo."
                           : fmt::format("{} has no sample to undo; give the sample's number.", actor.name));
  }
  return *last;
}

Json Study::undo(const Call& call) {
  const Fields arguments(call.arguments, "", {"sample", "by", "key", "retake", "reason"});
  const Actor actor(call.caller, arguments);
  const bool retake = arguments.flag("retake");
  const auto earlier = log_.keyed(db::Kind::kWithdrawal, actor.name, actor.key);
  const Sample sample = !earlier.empty()          ? log_.sample(earlier.front()->sample)
                        : arguments.has("sample") ? log_.sample(arguments.whole("sample", 1, kMaxNumber))
                                                  : last_sample_of(actor);
  const db::Entry& told = *sample.told;
  if (!actor.owner && told.who != actor.name) {
    throw forbidden(fmt::format("Sample {} is someone else's; only the owner can withdraw it.", told.sample));
  }
  const std::string retake_key = fmt::format("retake of sample {}", told.sample);
  if (sample.withdrawal == nullptr) {
    std::vector entries = {withdrawal_of(told, actor.name, arguments.text("reason", retake ? "retake" : "undo"))};
    entries.front().key = actor.key;
    if (retake) {
      db::Entry again{.purpose = "learn", .distance_mm = told.true_mm, .item = told.item, .rule = "retake"};
      entries.push_back(lend(told.request != 0 ? *log_.request(told.request).asked : again, actor));
      entries.back().key = retake_key;
      entries.back().reason = "retake";
    }
    record(std::move(entries));
    settle();
  }
  Json reply = {{"withdrawn", Json::array({told.sample})}, {"samples", log_.count()}};
  for (const db::Entry* asked : log_.keyed(db::Kind::kRequest, actor.name, retake_key)) {
    reply["requests"].push_back(describe(log_.request(asked->request)));
  }
  return reply;
}

Json Study::withdraw(const Call& call) {
  const Fields arguments(call.arguments, "", {"samples", "labeler", "from", "until", "reason", "by"});
  if (!arguments.has("samples") && !arguments.has("labeler") && !arguments.has("from") && !arguments.has("until")) {
    throw std::invalid_argument("Say what to withdraw, with `samples`, `labeler`, `from` or `until`.");
  }
  std::set<std::int64_t> chosen;
  for (const double number : arguments.numbers("samples", 1, kMaxNumber)) {
    if (number != std::floor(number)) arguments.reject("samples", "must hold whole numbers");
    chosen.insert(log_.sample(static_cast<std::int64_t>(number)).told->sample);
  }
  const std::string labeler = arguments.name("labeler", "");
  const Time from = arguments.has("from") ? parse_time(arguments.text("from")) : Time::min();
  const Time until = arguments.has("until") ? parse_time(arguments.text("until")) : Time::max();
  const Actor actor(call.caller, arguments);
  const std::string reason = arguments.text("reason", "withdrawn");

  std::vector<db::Entry> entries;
  Json withdrawn = Json::array();
  for (const auto& [told, withdrawal] : log_.samples()) {
    if (withdrawal != nullptr || told->at < from || told->at >= until) continue;
    if (arguments.has("labeler") && told->who != labeler) continue;
    // Withdrawing an unknown trial frees its item to be tried again, so it has to be named.
    if (arguments.has("samples") ? !chosen.contains(told->sample) : !told->is_answer()) continue;
    entries.push_back(withdrawal_of(*told, actor.name, reason));
    withdrawn.push_back(told->sample);
  }
  record(std::move(entries));
  settle();
  return {{"withdrawn", withdrawn}, {"samples", log_.count()}};
}

}  // namespace leadline
