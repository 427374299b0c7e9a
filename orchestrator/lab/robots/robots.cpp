#include "orchestrator/lab/robots/robots.hpp"

#include <spdlog/spdlog.h>

#include "orchestrator/lab/robots/command.hpp"
#include "orchestrator/studies/labeling/labeling_study.hpp"

namespace leadline {
namespace {

constexpr double kNotifyTimeLimitS = 60;

std::optional<RobotSpec> robot_due(Lab& lab, const std::string& name) {
  std::optional<RobotSpec> robot;
  lab.with_study(name, [&](Study& study) {
    if (const auto* campaign = dynamic_cast<const LabelingStudy*>(&study)) robot = campaign->robot_due();
  });
  return robot;
}

/// The whole output or else its last line, so that a program may print its progress first.
std::optional<Json> printed_answer(std::string_view output) {
  output = output.substr(0, output.find_last_not_of(" \t\r\n") + 1);
  for (const std::string_view text : {output, output.substr(output.rfind('\n') + 1)}) {
    try {
      const Json printed = parse_json(text, "the answer");
      Json answer;
      for (const char* key : {"label", "outcome", "reason"}) {
        if (printed.contains(key)) answer[key] = printed[key];
      }
      if (answer.contains("label") || answer.contains("outcome")) return answer;
    } catch (const std::invalid_argument&) {
      continue;
    }
  }
  return std::nullopt;
}

Json failure(const char* outcome, const std::string& reason) { return {{"outcome", outcome}, {"reason", reason}}; }

/// An answer that was printed stands, however the program then ended.
Json answer_from(const CommandResult& result) {
  if (auto answer = printed_answer(result.output)) return *answer;
  if (result.end == CommandResult::End::kCancelled) return failure("unknown", "the service stopped during the trial");
  if (result.end != CommandResult::End::kSucceeded) return failure("fault", result.problem);
  return failure("fault", R"(the command printed no answer, such as {"label": "success"})");
}

/// The trial has happened, so its answer is held until the disk has room for it.
void tell_patiently(Lab& lab, const std::string& path, const Json& answer, const std::stop_token& stop) {
  while (true) {
    try {
      lab.post(path, answer);
      return;
    } catch (const db::DiskFull&) {
      if (stop.stop_requested()) throw;
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
  }
}

}  // namespace

bool run_trial(Lab& lab, const std::string& study, const std::stop_token& stop) {
  const std::optional<RobotSpec> robot = robot_due(lab, study);
  if (!robot) return false;
  const std::string path = "studies/" + study;
  const Json requests = lab.post(path + "/ask", {{"by", robot->name}, {"robot", true}, {"driven", true}})["requests"];
  if (requests.empty()) return false;
  Json request = requests.front();
  request["study"] = study;

  const auto tell = [&](Json answer) {
    answer.update({{"request", request["id"]}, {"by", robot->name}});
    tell_patiently(lab, path + "/tell", answer, stop);
  };
  const CommandResult result = run_command(robot->command, request.dump() + "\n", stop);
  try {
    tell(answer_from(result));
  } catch (const std::invalid_argument& error) {
    tell(failure("fault", error.what()));
  }
  return true;
}

Robots::Robots(Lab& lab) : lab_(lab), subscription_(lab.listen([this](const Json& event) { notify(event); })) {}

void Robots::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  for (auto& [name, worker] : robots_) worker.thread.request_stop();
  robots_.clear();
}

Robots::~Robots() {
  stop();
  subscription_.reset();
  for (Worker& worker : notifications_) worker.thread.join();  // The last trial's may be the one that matters.
}

void Robots::attend(const std::string& study) {
  std::optional<RobotSpec> robot;
  try {
    robot = robot_due(lab_, study);
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    if (failing_.insert(study).second) spdlog::error("{} cannot be kept going: {}", study, error.what());
  }
  const std::lock_guard lock(mutex_);
  if (!robot || stopped_) return;
  const auto [place, fresh] = robots_.try_emplace(robot->name);
  Worker& worker = place->second;
  if (!fresh && worker.busy.exchange(true)) return;
  worker.thread = std::jthread([this, study, &worker](const std::stop_token& stop) {
    try {
      while (!stop.stop_requested() && run_trial(lab_, study, stop)) continue;
    } catch (const std::exception& error) {
      spdlog::error("The robot of {} stopped: {}", study, error.what());
    }
    worker.busy = false;
  });
}

void Robots::notify(const Json& event) {
  const bool needs_a_person = event["type"] == "robot_waiting" || (event["type"] == "paused" && !event.contains("by"));
  if (!needs_a_person) return;
  spdlog::warn("{}: {}", event["study"].get<std::string>(), event.value("reason", ""));
  const std::lock_guard lock(mutex_);
  notifications_.remove_if([](const Worker& worker) { return !worker.busy; });
  Worker& worker = notifications_.emplace_back();
  worker.thread = std::jthread([this, event, &worker] {
    try {
      Command command{.time_limit_s = kNotifyTimeLimitS};
      lab_.with_study(event["study"], [&](Study& study) {
        if (const auto* campaign = dynamic_cast<const LabelingStudy*>(&study)) {
          command.arguments = campaign->spec().robot.notify;
          command.folder = campaign->spec().robot.command.folder;
        }
      });
      const std::string problem = command.arguments.empty() ? "" : run_command(command, event.dump() + "\n").problem;
      if (!problem.empty()) throw std::runtime_error(problem);
    } catch (const std::exception& error) {
      spdlog::error("The notification failed: {}", error.what());
    }
    worker.busy = false;
  });
}

}  // namespace leadline
