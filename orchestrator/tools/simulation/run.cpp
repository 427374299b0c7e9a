#include "orchestrator/tools/simulation/run.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include "orchestrator/lab/lab.hpp"

namespace leadline::simulation {
namespace {

/// A Monday, before any schedule's dates.
constexpr Time kVirtualStart{std::chrono::sys_days{std::chrono::year{2024} / 1 / 1}};
constexpr int kMaxEmptyAsks = 100;

Json simulated_study(const Plan& plan, const Arm& arm, std::uint64_t seed, std::int64_t budget) {
  Json study = plan.study;
  study.erase("simulation");
  if (study.contains("robot")) {
    study["robot"].erase("command");
    study["robot"].erase("notify");
  }
  study["planner"].update({{"model", arm.model}, {"rule", arm.rule}, {"seed", seed}});
  study["stop"]["max_samples"] = budget;
  if (budget != plan.samples) study["name"] = fmt::format("shorter-sweep-{}", budget);
  return study;
}

struct VirtualLab {
  explicit VirtualLab(const std::filesystem::path& file)
      : lab({.file = file, .clock = [this] { return now; }, .simulation = true}) {}

  Time now = kVirtualStart;
  Lab lab;
};

/// The operator's side of the loop, with the mishaps of a real shift.
class Shift {
 public:
  Shift(const Plan& plan, Subject& subject, std::uint64_t seed, VirtualLab& place, std::string path)
      : plan_(plan),
        subject_(subject),
        random_(seed),
        now_(place.now),
        lab_(place.lab),
        path_(std::move(path)),
        is_robot_(plan.study.contains("robot")) {}

  std::int64_t samples() const { return samples_; }
  double minutes() const { return worked_s_ / 60; }

  /// Returns false if the study ends first.
  bool work_until(std::int64_t samples) {
    for (int empty_asks = 0; samples_ < samples;) {
      Json ask;
      ask["count"] = std::min(plan_.batch, samples - samples_);
      // People take turns, so that a study with overlap finds its second opinions.
      ask["by"] = is_robot_ ? "robot" : fmt::format("operator-{}", plan_.is_calibration ? 1 : 1 + asks_++ % 5);
      if (is_robot_) ask["robot"] = true;
      const Json reply = lab_.post(path_ + "/ask", std::move(ask));
      for (const Json& request : reply["requests"]) {
        if (!work_on(request)) return false;
      }
      empty_asks = reply["requests"].empty() ? empty_asks + 1 : 0;
      if (empty_asks > 0 && (empty_asks > kMaxEmptyAsks || !wait(reply))) return false;
    }
    return true;
  }

 private:
  bool work_on(const Json& request) {
    const std::uint64_t turn = turns_++;
    std::optional<Answer> answer = subject_.answer(request, random_.fork(kAnswerStream).fork(turn));
    if (!answer) return false;
    worked_s_ += answer->seconds;
    now_ = after(now_, answer->seconds);

    planner::Random luck = random_.fork(kFaultStream).fork(turn);
    if (luck.chance(plan_.faults.dropouts)) return true;
    if (luck.chance(plan_.faults.late)) {
      const Time due = request.contains("expires_at") ? parse_time(request["expires_at"]) : now_;
      now_ = after(std::max(now_, due), 60);
    }
    answer->fields["request"] = request["id"];
    const Json reply = lab_.post(path_ + "/tell", answer->fields);
    samples_ = reply["samples"];
    if (luck.chance(plan_.faults.repeated) && lab_.post(path_ + "/tell", answer->fields)["samples"] != samples_) {
      throw std::runtime_error("An answer that was told twice was stored twice.");
    }
    return true;
  }

  /// Returns false where waiting will not help.
  bool wait(const Json& empty_reply) {
    const std::string reason = empty_reply["reason"];
    if (reason == "robot_waiting" || reason == "paused") {
      lab_.post(path_ + "/resume");
      return true;
    }
    if (!empty_reply.contains("retry_after_s")) return false;
    now_ = after(now_, std::max(1.0, empty_reply["retry_after_s"].get<double>()));
    return true;
  }

  const Plan& plan_;
  Subject& subject_;
  planner::Random random_;
  Time& now_;
  Lab& lab_;
  std::string path_;
  bool is_robot_;
  std::uint64_t asks_ = 0;
  std::uint64_t turns_ = 0;
  std::int64_t samples_ = 0;
  double worked_s_ = 0;
};

/// The study's budget is the last checkpoint.
Run run_through(std::span<const std::int64_t> checkpoints, const Plan& plan, const World& world, const Arm& arm,
                std::uint64_t seed, VirtualLab& place) {
  const std::unique_ptr<Subject> subject = world.subject(seed);
  Json study = simulated_study(plan, arm, seed, checkpoints.back());
  Shift shift(plan, *subject, seed, place, study_path(study));
  subject->set_up(place.lab, std::move(study));

  Run run{.seed = seed};
  bool has_ended = false;
  for (const std::int64_t checkpoint : checkpoints) {
    if (!has_ended) {
      has_ended = !shift.work_until(checkpoint) || checkpoint == checkpoints.back();
      run.metrics = subject->score(place.lab, has_ended);
    }
    run.curve.push_back(run.metrics.at(world.metric));
    run.minutes.push_back(shift.minutes());
  }
  run.metrics["samples"] = static_cast<double>(shift.samples());
  run.metrics["minutes"] = shift.minutes();
  return run;
}

}  // namespace

Run run_study(const Plan& plan, const World& world, const Arm& arm, std::uint64_t seed,
              const std::filesystem::path& lab_file) {
  VirtualLab place(lab_file);
  if (arm.rule != "sweep" || plan.has_tolerance) return run_through(plan.checkpoints, plan, world, arm, seed, place);

  // Half of a sweep covers half the range, which would flatter the other rules. So each checkpoint is a whole sweep.
  Run run{.seed = seed};
  for (const std::int64_t& budget : plan.checkpoints) {
    Run whole = run_through({&budget, 1}, plan, world, arm, seed, place);
    run.metrics = std::move(whole.metrics);
    run.curve.push_back(whole.curve.back());
    run.minutes.push_back(whole.minutes.back());
  }
  return run;
}

}  // namespace leadline::simulation
