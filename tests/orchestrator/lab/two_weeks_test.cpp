// A whole campaign on a virtual clock: a robot's real command at night, fallible people by day, and restarts.
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "orchestrator/lab/robots/trial.hpp"
#include "planner/numeric/random.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline {
namespace {

constexpr const char* kFortnightPath = "studies/fortnight";
constexpr int kNightBudget = 12;

/// Notes each request that it acts on, and has a fault on every request whose number ends in 7.
constexpr const char* kRobotScript = R"(read -r request; echo "$request" >> trials.jsonl
case $request in *'"id":7,'* | *'"id":'*'7,"item"'*) exit 1;; *'"item":"good'*) echo '{"label": "success"}';;
*) echo '{"label": "fail"}';; esac)";

/// The clocks go forward on the Sunday between the two weeks.
Json fortnight_study(const std::filesystem::path& folder) {
  Json study = Json::parse(R"({"name": "fortnight", "kind": "labeling", "labels": {"classes": ["fail", "success"]},
    "planner": {"model": "forest"}, "requests": {"lease_s": 1800, "overlap": 2, "overlap_share": 0.3},
    "schedule": {"time_zone": "Europe/Berlin", "start": "2027-03-22", "end": "2027-04-02", "windows": [
      {"who": "robots", "days": "mon-sat", "from": "22:00", "to": "06:00"},
      {"who": "people", "days": "mon-fri", "from": "09:00", "to": "17:00"}]}})");
  study["schedule"]["windows"][0]["budget"] = kNightBudget;
  study["robot"] = {{"command", {"sh", "-c", fmt::format("cd '{}'; {}", folder.string(), kRobotScript)}}};
  return study;
}

std::string fortnight_pool() {
  planner::Random random(1);
  std::string csv = "id,x,y\n";
  for (int row = 0; row < 1000; ++row) {
    const double x = random.uniform(-1, 1);
    csv += fmt::format("{}-{},{},{}\n", x > 0 ? "good" : "bad", row, x, random.uniform());
  }
  return csv;
}

class Fortnight {
 public:
  Fortnight() {
    restart();
    lab_->post("studies", fortnight_study(folder_.path()));
    lab_->call("fortnight", api::ImportItems{{fortnight_pool()}});
  }

  void run() {
    for (; now_ < parse_time("2027-04-04T12:00Z"); now_ = after(now_, 1200)) {
      if (random_.chance(0.03)) restart();
      lab_->tick();
      work_robot();
      for (const char* name : {"labeler-1", "labeler-2", "labeler-3"}) {
        if (random_.chance(0.3)) work_person(name);
      }
    }
    while (!unsent_.empty()) send_oldest();
    restart();
  }

  Json get(const std::string& what, const Json& arguments = {}) { return lab_->get(kFortnightPath + what, arguments); }
  Json post(const std::string& what, const Json& arguments = {}) {
    return lab_->post(kFortnightPath + what, arguments);
  }

  /// The requests that reached the robot's command, in order.
  std::vector<Json> trials() const {
    std::istringstream lines(test::read_file(folder_ / "trials.jsonl"));
    std::vector<Json> requests;
    for (std::string line; std::getline(lines, line);) requests.push_back(Json::parse(line));
    return requests;
  }

  std::map<std::int64_t, Json> told;                // What people were told had been stored, by request.
  std::map<std::int64_t, std::string> lost_trials;  // Their items, by request.
  int restarts = 0;

 private:
  void restart() {
    lab_.reset();
    lab_.emplace(LabOptions{.file = folder_ / "lab.db", .clock = [this] { return now_; }});
    ++restarts;
  }

  void work_robot() {
    if (!random_.chance(0.04)) {
      run_trial(*lab_, "fortnight");
      return;
    }
    // The service dies between lending the request and hearing the answer.
    const std::optional<Trial> trial = begin_trial(*lab_, "fortnight");
    if (!trial) return;
    lost_trials[trial->request.id] = trial->request.item->item;
    restart();
    REQUIRE_FALSE(run_trial(*lab_, "fortnight"));
    REQUIRE(get("")["robot"]["state"] == "waiting");
    post("/resume", {{"by", "labeler-1"}});
  }

  void work_person(const std::string& name) {
    const Json ask = {{"by", name}, {"key", format_time(now_)}};
    const Json requests = post("/ask", ask)["requests"];
    if (requests.empty()) return;
    if (random_.chance(0.1)) {  // The reply is lost in a restart.
      restart();
      REQUIRE(post("/ask", ask)["requests"] == requests);
    }
    if (random_.chance(0.1)) return;  // Walks away.

    const bool is_good = requests[0]["item"].get<std::string>().starts_with("good");
    Json answer = {{"request", requests[0]["id"]}, {"by", name}};
    if (random_.chance(0.05)) {
      answer["outcome"] = "skipped";
    } else {
      answer["label"] = is_good != random_.chance(0.1) ? "success" : "fail";
    }
    unsent_.push_back(answer);
    while (!unsent_.empty() && !random_.chance(0.25)) send_oldest();  // The rest come late.
  }

  void send_oldest() {
    Json answer = unsent_.front();
    unsent_.erase(unsent_.begin());
    const Json sample = post("/tell", answer)["sample"];
    if (random_.chance(0.15)) {
      if (random_.chance(0.5)) restart();
      REQUIRE(post("/tell", answer)["sample"] == sample);
    }
    answer["sample"] = sample;
    told[answer["request"]] = answer;
  }

  test::TempFolder folder_;
  planner::Random random_{2};
  Time now_ = parse_time("2027-03-21T12:00Z");
  std::optional<test::Scripted<Lab>> lab_;
  std::vector<Json> unsent_;
};

TEST_CASE("Two weeks with a robot, three fallible labelers and restarts lose and double nothing") {
  Fortnight campaign;
  campaign.run();
  const Json samples = campaign.get("/samples", {{"limit", 1000}})["samples"];
  std::map<std::int64_t, Json> stored;
  for (const Json& sample : samples) REQUIRE(stored.emplace(sample["request"], sample).second);

  for (const auto& [request, answer] : campaign.told) {
    for (const auto& field : answer.items()) REQUIRE(stored.at(request)[field.key()] == field.value());
  }

  std::set<std::string> tried;
  for (const auto& [request, item] : campaign.lost_trials) {
    CHECK(stored.at(request)["outcome"] == "unknown");
    tried.insert(item);
  }
  std::map<std::string, int> trials_by_night;
  for (const Json& trial : campaign.trials()) {
    const Json& sample = stored.at(trial["id"]);
    const bool is_fault = trial["id"].get<int>() % 10 == 7;
    REQUIRE(sample["outcome"] == (is_fault ? "fault" : "answered"));
    REQUIRE_FALSE(tried.contains(trial["item"]));
    if (!is_fault) tried.insert(trial["item"]);

    // Shifted so that a night's window, 22:00 to 06:00 in Berlin, is 00:00 to 08:00 of one date.
    const bool is_summer = sample["at"] >= "2027-03-28T01:00";
    const std::string shifted = format_time(after(parse_time(sample["at"]), (is_summer ? 4 : 3) * 3600));
    REQUIRE(shifted.substr(11) < "08:00");
    ++trials_by_night[shifted.substr(0, 10)];
  }
  CHECK(stored.size() == campaign.told.size() + campaign.trials().size() + campaign.lost_trials.size());
  CHECK(trials_by_night.size() == 11);
  CHECK(campaign.trials().size() + campaign.lost_trials.size() == 11 * kNightBudget);

  CHECK(campaign.told.size() > 150);
  CHECK(campaign.lost_trials.size() > 1);
  CHECK(campaign.restarts > 40);
  CHECK(campaign.get("")["state"] == "finished");
  CHECK(campaign.post("/predict", {{"features", {{0.5, 0.5}}}})["probabilities"][0][1] > 0.7);
  CHECK_FALSE(campaign.get("/replay").contains("difference"));
}

}  // namespace
}  // namespace leadline
