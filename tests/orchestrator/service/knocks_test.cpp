#include <map>
#include <thread>

#include <catch2/catch.hpp>
#include <sys/resource.h>

#include "planner/numeric/random.hpp"
#include "tests/orchestrator/served_lab.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline::test {
namespace {

constexpr int kItemsPerImport = 200;

/// A client that retries whatever was not acknowledged, as every client should.
struct Scribe {
  /// Placements, labels and imports in turn. Throws when the service goes away.
  void take_step(Scripted<Client>& lab) {
    const std::string key = std::to_string(steps);
    if (steps % 8 == 7) {
      lab.upload("studies/pool/items", line_pool(kItemsPerImport, imports * kItemsPerImport));
      ++imports;
    } else if (steps % 8 == 0 && imports > 0) {
      const Json label = {{"item", fmt::format("i{}", labels.size())}, {"label", "fail"}, {"key", key}};
      labels.push_back(lab.post("studies/pool/tell", label)["sample"]);
    } else {
      const Json request = lab.post("studies/s/ask", {{"key", key}})["requests"][0];
      const double reading_mm = request["distance_mm"].get<double>() + steps / 1024.0;
      const Json answer = {{"request", request["id"]}, {"true_mm", request["distance_mm"]}, {"reading_mm", reading_mm}};
      const std::int64_t sample = lab.post("studies/s/tell", answer)["sample"];
      readings_mm[sample] = reading_mm;
    }
    ++steps;
  }

  void check_stored(Scripted<Client>& lab) const {
    std::map<std::int64_t, double> stored_mm;
    const Json listed = lab.get("studies/s/samples", {{"limit", 1'000'000}});
    for (const Json& sample : listed["samples"]) stored_mm[sample["sample"]] = sample["reading_mm"];
    CHECK(stored_mm == readings_mm);
    const Json pool = lab.get("studies/pool");
    CHECK(pool["samples"] == labels.size());
    CHECK(pool["items"] == imports * kItemsPerImport);
  }

  int steps = 0;
  int imports = 0;
  std::vector<std::int64_t> labels;
  std::map<std::int64_t, double> readings_mm;
};

void create_both_studies(Scripted<Client>& lab) {
  lab.post("studies", calibration_study());
  lab.post("studies", labeling_study(R"({"name": "pool"})"));
}

}  // namespace

TEST_CASE("Two hundred kills at random moments lose and double nothing") {
  ServedLab served;
  create_both_studies(*served.client);
  planner::Random random(7);
  Scribe scribe;
  for (int kill = 0; kill < 200; ++kill) {
    scribe.take_step(*served.client);  // Settles the call that the last kill cut short.
    {
      const std::jthread killer([&, delay = std::chrono::microseconds(random.below(2500))] {
        std::this_thread::sleep_for(delay);
        served.process->signal(SIGKILL);
      });
      REQUIRE_THROWS_WITH(
          [&] {
            while (true) scribe.take_step(*served.client);
          }(),
          Catch::Contains("went away") || Catch::Contains("No service"));
    }
    served.start();
    if (kill % 10 == 0) REQUIRE(served.client->get("studies/pool")["items"].get<int>() % kItemsPerImport == 0);
  }
  scribe.take_step(*served.client);
  scribe.check_stored(*served.client);
}

TEST_CASE("A kill while a lab file is being made leaves one that opens") {
  const TempFolder folder;
  const std::string study =
      folder.write("s.toml", "name = 's'\nkind = 'calibration'\nrange = { min_mm = 300, max_mm = 900 }");
  for (int attempt = 0; attempt < 30; ++attempt) {
    const std::string file = folder / fmt::format("{}.db", attempt);
    {
      const Process making(leadline({"new", study, "--db", file}));
      REQUIRE(eventually([&] { return std::filesystem::exists(file); }));
      std::this_thread::sleep_for(std::chrono::microseconds(100 * attempt));
    }
    CHECK(status_of([&] {
            Scripted<Lab>(LabOptions{file}).post("studies", calibration_study(R"({"name": "next"})"));
          }) == 200);
  }
}

TEST_CASE("On a full disk nothing is acknowledged that is not stored, and work goes on when there is room",
          "[service]") {
  ServedLab served;
  create_both_studies(*served.client);
  Scripted<Client> labeler(served.address_for("labeler-1"));
  const auto limit_files = [&](rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    REQUIRE(prlimit(served.process->id(), RLIMIT_FSIZE, &limit, nullptr) == 0);
  };
  Scribe scribe;
  for (const rlim_t room : {150'000, 230'000, 400'000}) {
    limit_files(room);
    CHECK(status_of([&] {
            while (scribe.steps < 10'000) scribe.take_step(*served.client);
          }) == 507);
    scribe.check_stored(*served.client);
  }
  limit_files(0);
  CHECK(served.command({"status", "s"}).status == 0);
  CHECK(served.command({"export", "s", "--output", served.folder / "s.csv"}).status == 0);
  CHECK_THROWS_WITH(labeler.post("studies/s/tell", {{"true_mm", 900}, {"reading_mm", 901}}),
                    Catch::Contains("disk is full") && !Catch::Contains(served.folder.path()));
  limit_files(RLIM_INFINITY);
  scribe.take_step(*served.client);
  served.start();
  CHECK(scribe.steps > 10);
  scribe.check_stored(*served.client);
}

}  // namespace leadline::test
