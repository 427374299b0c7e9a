// Random programs of calls by several tokens and the owner, on two campaigns that share a robot.
#include <array>
#include <map>
#include <set>

#include <catch2/catch.hpp>

#include "orchestrator/lab/robots/trial.hpp"
#include "planner/numeric/random.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline::test {
namespace {

using enum api::Outcome;

const std::array<std::string, 2> kCampaigns = {"left", "right"};
const std::array<Caller, 3> kHolders = {{{"ann", Role::kLabeler}, {"ben", Role::kLabeler}, {"cart", Role::kRobot}}};
constexpr int kWindowBudget = 12;

class RandomProgram {
 public:
  explicit RandomProgram(int seed) : random_(seed) {
    for (const std::string& name : kCampaigns) {
      Json study = labeling_study(R"({"requests": {"overlap": 2, "overlap_share": 0.3, "lease_s": 3000},
          "robot": {"name": "arm", "command": ["true"], "max_faults": 2}, "schedule": {"time_zone": "UTC",
          "windows": [{"who": "robots", "from": "00:00", "to": "24:00"}]}})");
      study["name"] = name;
      study["schedule"]["windows"][0]["budget"] = kWindowBudget;
      bench_.lab->post("studies", study);
      lab().call(name, api::ImportItems{{line_pool(80)}});
    }
    restart();
  }

  void step() {
    study_ = kCampaigns[random_.below(2)];
    const std::size_t choice = random_.below(20);
    try {
      if (choice < 11) {
        act_with_token(kHolders[random_.below(kHolders.size())]);
      } else if (choice < 16) {
        work_arm();
      } else if (choice < 18) {
        act_as_owner();
      } else if (choice == 18) {
        bench_.now = after(bench_.now, random_.uniform(-60'000, 70'000));
      } else {
        restart();
      }
    } catch (const Refusal& refusal) {
      REQUIRE((refusal.status == 409 || refusal.status == 403 || refusal.status == 404));
    }
  }

  /// Nothing acknowledged is lost, and no request or key has two answers.
  void check_samples() {
    for (const std::string& name : kCampaigns) {
      study_ = name;
      const std::vector<api::Sample> stored = samples();
      for (const auto& [number, told] : acknowledged_[name]) {
        const api::Sample& sample = stored.at(stored.size() - number);
        REQUIRE((sample.outcome == told.outcome && sample.label == told.label && sample.request == told.request));
      }
      std::set<std::int64_t> answered;
      std::int64_t count = 0;
      for (const api::Sample& sample : stored) {
        if (!sample.withdrawn && sample.request) REQUIRE(answered.insert(*sample.request).second);
        if (sample.outcome == kAnswered) REQUIRE(acknowledged_[name].contains(sample.sample));
        count += !sample.withdrawn && sample.outcome == kAnswered ? 1 : 0;
      }
      REQUIRE(lab().call(name, api::GetStatus()).samples == count);
      REQUIRE_FALSE(lab().call(name, api::Replay()).difference);
    }
  }

  int stops = 0;
  int trials = 0;

 private:
  Lab& lab() { return *bench_.lab; }
  std::vector<api::Sample> samples() { return lab().call(study_, api::ListSamples{.limit = 10'000}).samples; }

  void restart() {
    listening_.reset();
    bench_.restart();
    if (std::exchange(trial_, std::nullopt)) stopped_.insert("arm");
    listening_ = lab().listen({}, [this](const api::Event& event) { watch(event); });
  }

  /// A robot that waits never moves, nor does any in a paused campaign.
  void watch(const api::Event& event) {
    if (event.type == api::EventType::kRobotWaiting) {
      stopped_.insert(event.by);
      ++stops;
    }
    if (event.type != api::EventType::kRequest || (event.by != "arm" && event.by != "cart")) return;
    CHECK_FALSE(stopped_.contains(event.by));
    CHECK(event.state == api::State::kActive);
  }

  void tell(const api::Tell& told, const Caller& caller) {
    const std::int64_t sample = lab().call(study_, told, caller).sample;
    acknowledged_[study_][sample] = told;
    if (random_.chance(0.3)) REQUIRE(lab().call(study_, told, caller).sample == sample);
  }

  api::Tell random_answer(double chance_of_label) {
    if (random_.chance(chance_of_label)) return {.label = random_.chance(0.5) ? "fail" : "success"};
    return {.outcome = std::array{kSkipped, kUnreachable, kFault, kFault, kUnknown}[random_.below(5)]};
  }

  void work_arm() {
    if (!trial_) {
      const std::optional<Trial> trial = begin_trial(lab(), study_);
      if (trial) trial_ = {study_, trial->request.id};
      trials += trial ? 1 : 0;
      return;
    }
    REQUIRE_FALSE(begin_trial(lab(), study_));
    api::Tell told = random_answer(0.6);
    told.by = "arm";
    study_ = trial_->first;
    told.request = std::exchange(trial_, std::nullopt)->second;
    tell(told, {});
  }

  void act_as_owner() {
    const std::size_t choice = random_.below(8);
    if (choice == 0) lab().call(study_, api::Pause());
    if (choice == 1) lab().call(study_, api::Undo{.by = "arm", .retake = true});
    if (choice == 2) lab().call(study_, api::Withdraw{.labeler = kHolders[random_.below(3)].name});
    if (choice < 3) return;
    const api::LabelingStatus shown = lab().call(study_, api::GetStatus()).labeling.value();
    REQUIRE((shown.robot->state == api::RobotState::kWaiting) == stopped_.contains("arm"));
    if (lab().call(study_, api::Resume()).labeling->robot->state != api::RobotState::kWaiting) stopped_.erase("arm");
    for (const api::RobotStatus& robot : shown.waiting_robots) stopped_.erase(robot.name);
  }

  /// The samples, the leases and the state, but for what is the caller's own.
  Json others_work(const Caller& caller) {
    const Json details = bench_.lab->get("studies/" + study_ + "/details");
    Json work = {details["state"], details["robot"]["state"]};
    for (const Json& request : details["requests"]) {
      if (request["by"] != caller.name) work.push_back(request);
    }
    for (const api::Sample& sample : samples()) {
      if (sample.by != caller.name) work.push_back({sample.sample, sample.withdrawn});
    }
    return work;
  }

  void act_with_token(const Caller& caller) {
    const Json before = others_work(caller);
    const int status = status_of([&] { call_at_random(caller); });
    REQUIRE((status == 200 || status == 403 || status == 404 || status == 409));
    REQUIRE(others_work(caller) == before);
  }

  void call_at_random(const Caller& caller) {
    std::vector<std::int64_t>& held = held_[study_ + caller.name];
    const auto anyones = static_cast<std::int64_t>(1 + random_.below(40));
    const std::int64_t request = held.empty() || random_.chance(0.15)
                                     ? anyones
                                     : held[held.size() - 1 - random_.below(std::min<std::size_t>(held.size(), 4))];
    const std::string item = fmt::format("i{}", random_.below(80));
    const std::size_t choice = random_.below(12);
    api::Tell told = random_answer(caller.role == Role::kRobot ? 0.4 : 0.8);
    if (choice < 3) {
      const api::Ask ask{.count = std::array{1, 2, 1000}[random_.below(3)], .resume = random_.chance(0.3)};
      for (const api::Request& lent : lab().call(study_, ask, caller).requests) held.push_back(lent.id);
    } else if (choice < 7) {
      told.request = request;
      tell(told, caller);
    } else if (choice == 7) {
      told.item = item;
      told.key = std::to_string(random_.bits());
      tell(told, caller);
    } else if (choice == 8) {
      lab().call(study_,
                 api::Undo{random_.chance(0.3) ? std::optional(anyones) : std::nullopt, "", "", random_.chance(0.5)},
                 caller);
    } else if (choice == 9) {
      lab().call(study_, api::Release{request}, caller);
    } else if (choice == 10) {
      lab().call(study_, api::Renew{request}, caller);
    } else {
      lab().call(study_, api::Queue{item}, caller);
    }
  }

  planner::Random random_;
  TestLab bench_;
  Lab::Subscription listening_;
  std::string study_;
  std::optional<std::pair<std::string, std::int64_t>> trial_;
  std::set<std::string> stopped_;
  std::map<std::string, std::vector<std::int64_t>> held_;
  std::map<std::string, std::map<std::int64_t, api::Tell>> acknowledged_;
};

}  // namespace

TEST_CASE("No program of calls loses or doubles an answer, moves a stopped robot, or lets a token touch others' work") {
  int stops = 0;
  int trials = 0;
  for (int seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    RandomProgram program(seed);
    for (int step = 1; step <= 300; ++step) {
      program.step();
      if (step % 100 == 0) program.check_samples();
    }
    stops += program.stops;
    trials += program.trials;
  }
  CHECK(stops > 20);
  CHECK(trials > 50);
}

}  // namespace leadline::test
