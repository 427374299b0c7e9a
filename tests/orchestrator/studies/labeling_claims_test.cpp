// That a real study keeps the claims which tests/claims measures on the planner.
#include <functional>

#include <catch2/catch.hpp>

#include "planner/numeric/random.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline::test {
namespace {

using Truth = std::function<bool(int item)>;

const char* class_name(bool success) { return success ? "success" : "fail"; }

int item_number(const Json& request) { return std::stoi(request.at("item").get<std::string>().substr(1)); }

/// Answers up to so many requests, five at a time, and returns them.
std::vector<Json> answer_requests(TestLab& lab, std::size_t count, const Truth& truth) {
  std::vector<Json> answered;
  while (answered.size() < count) {
    const Json requests = lab.post("ask", {{"count", 5}}).at("requests");
    if (requests.empty()) break;
    for (const Json& request : requests) {
      lab.post("tell", {{"request", request["id"]}, {"label", class_name(truth(item_number(request)))}});
      answered.push_back(request);
    }
  }
  return answered;
}

bool coin_toss(int key) { return planner::Random(7).fork(key).chance(0.5); }

}  // namespace

TEST_CASE("A figure comes by 100 labels and never from a handful, and the last is of the whole pool") {
  // The planner takes the noisy middle first, and leaves the items that any model gets right.
  const Truth truth = [](int item) { return item >= 100 && item < 200 ? coin_toss(item) : item >= 200; };
  TestLab lab(labeling_study());
  lab.send_table("items", line_pool(300));
  answer_requests(lab, 30, truth);
  CHECK_FALSE(lab.status().contains("quality"));
  answer_requests(lab, 70, truth);
  const Json early = lab.status().at("quality");
  CHECK(early["samples"] >= 20);
  CHECK(early["baseline_accuracy"] >= 0.5);
  CHECK(early["classes"][1]["name"] == "success");

  answer_requests(lab, 200, truth);
  const Json last = lab.status().at("quality");
  CHECK(last["samples"] > 200);
  CHECK(last["accuracy"] == Approx(5.0 / 6).margin(0.06));
  CHECK(last["classes"][0]["recall"] == Approx(5.0 / 6).margin(0.1));
  lab.restart();
  CHECK(lab.status()["quality"] == last);
}

TEST_CASE("A target that the commonest class meets is reached only by a model that beats it") {
  TestLab lab(labeling_study(R"({"stop": {"accuracy": 0.8}})"));
  lab.send_table("items", line_pool(2000));
  std::string table = "id,x,label\n";
  for (int x = 0; x < 2000; x += 10) table += fmt::format("h{0},{0}.5,{1}\n", x, class_name(x >= 1900));
  lab.send_table("items", table, {{"held_out", true}});
  lab.post("tell", {{"item", "i0"}, {"label", "fail"}});
  const Json status = lab.status();
  CHECK(status["state"] == "active");
  CHECK(status["quality"]["accuracy"] == status["quality"]["baseline_accuracy"]);
  CHECK(status["quality"]["classes"][1]["recall"] == 0);

  answer_requests(lab, 200, [](int item) { return item >= 1900; });
  CHECK(lab.status()["state"] == "finished");
  CHECK(lab.status()["quality"]["classes"][1]["recall"] > 0.5);
}

TEST_CASE("Copies of one grasp do not score each other, in the pool or in a held-out table") {
  const auto rows = [](int first, int step, bool labelled) {
    std::string table = "id,a,b,c,label\n";
    for (int item = first; item < 480; item += step) {
      planner::Random grasp(item / 8);
      table += fmt::format("{}{},{},{},{},{}\n", labelled ? 'h' : 'i', item, grasp.normal(), grasp.normal(),
                           grasp.normal() + item % 8 * 0.001, labelled ? class_name(coin_toss(item / 8)) : "");
    }
    return table;
  };
  TestLab lab(labeling_study(R"({"requests": {"audit_share": 0.5}, "stop": {"accuracy": 0.7}})"));
  lab.send_table("items", rows(0, 2, false));
  if (GENERATE(false, true)) lab.send_table("items", rows(1, 8, true), {{"held_out", true}});
  CHECK(answer_requests(lab, 200, [](int item) { return coin_toss(item / 8); }).size() == 200);
  CHECK(lab.status()["quality"]["accuracy"] == Approx(0.5).margin(0.2));
}

TEST_CASE("New items take back a figure that did not cover them, and are audited") {
  const Truth truth = [](int item) { return item >= 500 ? coin_toss(item) : item >= 250; };
  TestLab lab(labeling_study());
  lab.send_table("items", line_pool(500));
  answer_requests(lab, 100, truth);
  CHECK(lab.status()["quality"]["accuracy"] > 0.9);
  lab.send_table("items", line_pool(4500, 500));
  CHECK_FALSE(lab.status().contains("quality"));
  answer_requests(lab, 100, truth);
  CHECK(lab.status().at("quality")["accuracy"] < 0.8);
}

TEST_CASE("Skipped audits hold no figure up, and volunteered labels give none") {
  TestLab lab(labeling_study(R"({"stop": {"accuracy": 0.5}})"));
  lab.send_table("items", line_pool(40));
  for (int item = 0; item < 40; ++item) {
    lab.post("tell", {{"item", fmt::format("i{}", item)}, {"label", class_name(item >= 20)}}, {"arm", Role::kRobot});
  }
  CHECK_FALSE(lab.status().contains("quality"));

  TestLab skipping(labeling_study());
  skipping.send_table("items", line_pool(500));
  const Json first = skipping.ask();
  REQUIRE(first["purpose"] == "audit");
  skipping.post("tell", {{"request", first["id"]}, {"outcome", "skipped"}});
  answer_requests(skipping, 100, [](int item) { return item >= 250; });
  CHECK(skipping.status().contains("quality"));
}

TEST_CASE("A restart changes no audit, while a target quickens them") {
  const auto campaign = [](bool restarts) {
    TestLab lab(labeling_study(R"({"stop": {"accuracy": 0.93}})"));
    lab.send_table("items", line_pool(1000));
    std::vector<int> items;
    for (int round = 0; round < 15; ++round) {
      for (const Json& request : answer_requests(lab, 20, [](int item) { return item >= 500; })) {
        items.push_back(item_number(request));
      }
      if (restarts) lab.restart();
    }
    CHECK(lab.status()["state"] == "finished");
    return items;
  };
  CHECK(campaign(false) == campaign(true));
}

}  // namespace leadline::test
