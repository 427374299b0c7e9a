// Lending requests: ask, renew and release.
#include <fmt/core.h>

#include "orchestrator/lab/study.hpp"

namespace leadline {
namespace {

constexpr std::int64_t kMaxRequestsAtOnce = 1000;
constexpr std::size_t kMaxOpenRequests = 20'000;
constexpr double kRetryWhenPausedS = 60;

}  // namespace

Json Study::ask(const Call& call) {
  const Fields arguments(call.arguments, "", {"count", "by", "key", "robot", "resume", "guess", "driven"});
  const Actor actor(call.caller, arguments);
  const Wish wish{.count = static_cast<std::size_t>(arguments.whole("count", 1, kMaxRequestsAtOnce, 1)),
                  .resume = arguments.flag("resume"),
                  .driven = actor.owner && arguments.flag("driven")};
  const bool guess = arguments.flag("guess");

  Offer offered;
  if (const auto earlier = log_.keyed(db::Kind::kRequest, actor.name, actor.key); !earlier.empty()) {
    for (const db::Entry* asked : earlier) offered.again.push_back(asked->request);
  } else if (log_.state() == db::State::kActive) {
    if (log_.open_requests().size() + wish.count > kMaxOpenRequests) {
      throw Refusal(
          429, "too_many",
          fmt::format("A study lends at most {} requests at a time; answer or release some.", kMaxOpenRequests));
    }
    offered = offer(actor, wish);
  } else {
    offered.shortfall = {std::string(db::name_of(log_.state())), log_.last_change()->reason};
    if (log_.state() == db::State::kPaused) offered.shortfall.retry_after_s = kRetryWhenPausedS;
  }
  std::int64_t number = log_.next_request();
  for (db::Entry& pick : offered.fresh) {
    pick = lend(std::move(pick), actor);
    if (wish.driven) pick.expires_at.reset();  // The command's time limit ends it.
    offered.again.push_back(number++);
  }
  record(std::move(offered.fresh));

  Json reply = {{"samples_seen", log_.count()}};
  Json& requests = reply["requests"] = Json::array();
  for (const std::int64_t lent : offered.again) requests.push_back(describe(log_.request(lent), guess));
  if (requests.empty()) {
    reply["reason"] = offered.shortfall.reason;
    reply["message"] = offered.shortfall.message;
    if (offered.shortfall.retry_after_s) reply["retry_after_s"] = *offered.shortfall.retry_after_s;
  }
  return reply;
}

db::Entry Study::lend(db::Entry pick, const Actor& actor) const {
  pick.kind = db::Kind::kRequest;
  pick.who = actor.name;
  pick.robot = actor.robot;
  pick.key = actor.key;
  pick.samples_seen = log_.count();
  pick.expires_at = lease_end();
  return pick;
}

const Request* Study::own_request(const Fields& arguments, const Actor& actor) const {
  if (!arguments.has("request")) return nullptr;
  const Request& request = log_.request(arguments.whole("request", 1, kMaxNumber));
  // A calibration's requests have no lease: there is one board, and whoever stands at it answers.
  if (!actor.owner && lease_end() && request.asked->who != actor.name) {
    throw forbidden(fmt::format("Request {} was lent to someone else.", request.asked->request));
  }
  return &request;
}

Json Study::renew(const Call& call) {
  const Fields arguments(call.arguments, "", {"request", "by"});
  const Actor actor(call.caller, arguments);
  const std::int64_t number = arguments.whole("request", 1, kMaxNumber);
  const Request& request = *own_request(arguments, actor);
  if (!log_.open_requests().contains(number)) {
    throw conflict(fmt::format("Request {} is no longer open, though an answer to it is still kept.", number));
  }
  if (request.expires_at) {
    record({{.kind = db::Kind::kRenewal, .who = actor.name, .request = number, .expires_at = lease_end()}});
  }
  return describe(request);
}

Json Study::release(const Call& call) {
  const Fields arguments(call.arguments, "", {"request", "by"});
  const Actor actor(call.caller, arguments);
  const std::int64_t number = arguments.whole("request", 1, kMaxNumber);
  const Request& request = *own_request(arguments, actor);
  if (log_.open_requests().contains(number)) {
    record({{.kind = db::Kind::kRelease,
             .who = actor.name,
             .request = number,
             .item = request.asked->item,
             .reason = "given back"}});
  }
  return {{"request", number}};
}

}  // namespace leadline
