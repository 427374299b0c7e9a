// What a schedule and a robot add to a labeling study.
#include <algorithm>

#include <fmt/core.h>

#include "orchestrator/studies/labeling/labeling_study.hpp"

namespace leadline {
namespace {

constexpr std::array kAllWorkers = {Workers::kPeople, Workers::kRobots};

const char* name_of(Workers workers) { return workers == Workers::kRobots ? "robots" : "people"; }

/// Workers for whom the schedule has no windows get one that never opens or never closes.
bool is_bounded(const Window& window) { return window.start != Schedule::kAlways && window.end != Schedule::kForever; }

}  // namespace

std::int64_t LabelingStudy::used_in(const Window& window, Workers workers) const {
  std::int64_t used = 0;
  for (auto request = log().requests().rbegin(); request != log().requests().rend(); ++request) {
    const db::Entry& asked = *request->asked;
    if (asked.at < window.start) break;
    if (asked.at >= window.end || (!window.shared && asked.robot != (workers == Workers::kRobots))) continue;
    if (request->sample == 0) {
      used += log().open_requests().contains(asked.request) ? 1 : 0;
    } else if (asked.reason != "retake" && log().sample(request->sample).told->outcome != db::Outcome::kSkipped) {
      ++used;
    }
  }
  return used;
}

std::optional<Study::Shortfall> LabelingStudy::check_window(Workers workers, std::size_t& count) const {
  if (!spec_.schedule) return std::nullopt;
  const std::optional<Window> open = spec_.schedule->open_at(now(), workers);
  if (open && !open->budget) return std::nullopt;
  if (const std::int64_t left = open ? *open->budget - used_in(*open, workers) : 0; left > 0) {
    count = std::min<std::size_t>(count, left);
    return std::nullopt;
  }
  Shortfall closed{open ? "window_budget" : "window_closed",
                   open ? "This window's budget is spent" : fmt::format("No window for {} is open", name_of(workers))};
  const std::optional<Window> next = spec_.schedule->next_after(now(), workers);
  closed.message += next ? fmt::format("; the next opens at {}.", format_time(next->start)) : ", and none is to come.";
  if (next) closed.retry_after_s = seconds_between(now(), next->start);
  return closed;
}

void LabelingStudy::follow_windows() {
  for (const Workers workers : kAllWorkers) {
    const bool robots = workers == Workers::kRobots;
    std::optional<Time> end;
    const std::optional<Window> open = spec_.schedule->open_at(now(), workers);
    if (open && is_bounded(*open) && log().state() != db::State::kFinished) end = open->end;
    const std::optional<Time> logged = window_ends_[robots ? 1 : 0];
    if (end == logged) continue;
    if (logged) record({{.kind = db::Kind::kWindowClosed, .robot = robots, .reason = name_of(workers)}});
    if (end)
      record({{.kind = db::Kind::kWindowOpened, .robot = robots, .expires_at = end, .reason = name_of(workers)}});
  }
  // Also when a clock that had jumped past the end comes back.
  const bool ended_by_itself = log().state() == db::State::kFinished && log().last_change()->who.empty();
  if (log().state() == db::State::kActive ? spec_.schedule->is_over(now())
                                          : ended_by_itself && now() < log().last_change()->at) {
    review();
  }
}

db::Entry LabelingStudy::robot_must_wait(const db::Entry& asked) const {
  return {.kind = db::Kind::kRobotWaiting,
          .request = asked.request,
          .reason = fmt::format("The result of the trial of item \"{}\" was lost; check {}, then resume the campaign.",
                                asked.item, asked.who)};
}

Json LabelingStudy::order_robot(const Call& call) {
  const Fields arguments(call.arguments, "", {"command", "folder", "for_s", "until_samples"});
  Command command = spec_.robot.command;
  if (arguments.has("command")) {
    command.arguments = arguments.names("command");
    command.folder = arguments.text("folder", "");
  }
  if (command.arguments.empty()) arguments.reject("command", "is missing, and the study has no `robot.command`");
  if (now() >= ordered_until_) robot_shortfall_ = {};
  ordered_until_samples_ = arguments.whole("until_samples", 0, kMaxNumber, kMaxNumber);
  ordered_until_ = after(now(), arguments.number("for_s", 0, 7 * 86'400));
  ordered_command_ = std::move(command);
  return status(call.caller);
}

std::optional<RobotSpec> LabelingStudy::robot_due() const {
  if (context().simulation || log().state() != db::State::kActive || robot_waiting_ != nullptr) return std::nullopt;
  if (spec_.schedule && !spec_.schedule->open_at(now(), Workers::kRobots)) return std::nullopt;
  RobotSpec robot = spec_.robot;
  if (ordered_command_ && now() < ordered_until_) {
    if (log().count() >= ordered_until_samples_) return std::nullopt;
    robot.command = *ordered_command_;
  } else if (!spec_.schedule || robot.command.arguments.empty()) {
    return std::nullopt;
  }
  return robot;
}

void LabelingStudy::add_campaign_status(Json& json) const {
  if (!spec_.robot.command.arguments.empty() || ordered_command_ || robot_waiting_ != nullptr) {
    const bool running = std::ranges::any_of(log().open_requests(),
                                             [&](std::int64_t number) { return !log().request(number).expires_at; });
    json["robot"] = {{"name", spec_.robot.name},
                     {"state", robot_waiting_ != nullptr ? "waiting"
                               : running                 ? "running"
                                                         : "idle"}};
    if (robot_waiting_ != nullptr) json["robot"]["reason"] = robot_waiting_->reason;
    std::size_t count = 1;
    const Shortfall idle = check_window(Workers::kRobots, count).value_or(robot_shortfall_);
    if (!running && !idle.reason.empty()) json["robot"]["idle"] = {{"reason", idle.reason}, {"message", idle.message}};
  }
  if (!spec_.schedule) return;
  Json& schedule = json["schedule"] = {{"time_zone", Json::parse(row().spec)["schedule"].value("time_zone", "UTC")},
                                       {"open", Json::array()}};
  const auto describe_window = [&](const Window& window, Workers workers) {
    Json described = {{"who", window.shared ? "all" : name_of(workers)},
                      {"start", format_time(window.start)},
                      {"end", format_time(window.end)},
                      {"used", used_in(window, workers)}};
    if (window.budget) described["budget"] = *window.budget;
    return described;
  };
  std::optional<Time> soonest;
  for (const Workers workers : kAllWorkers) {
    if (const auto open = spec_.schedule->open_at(now(), workers); open && is_bounded(*open)) {
      const Json described = describe_window(*open, workers);
      if (std::count(schedule["open"].begin(), schedule["open"].end(), described) == 0)
        schedule["open"].push_back(described);
    }
    if (const auto next = spec_.schedule->next_after(now(), workers); next && (!soonest || next->start < *soonest)) {
      soonest = next->start;
      schedule["next"] = describe_window(*next, workers);
    }
  }
}

}  // namespace leadline
