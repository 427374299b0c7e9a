// The loop through the service and the command line.
#include <future>
#include <sstream>

#include "orchestrator/formats/table/measurements.hpp"
#include "orchestrator/formats/table/pool.hpp"
#include "orchestrator/loop/stored_events.hpp"
#include "planner/numeric/random.hpp"
#include "tests/benchmarks/benchmark.hpp"
#include "tests/orchestrator/served_lab.hpp"
#include "tests/orchestrator/test_lab.hpp"

namespace leadline::bench {
namespace {

std::string default_calibration(const std::string& name = "s") {
  Json study = test::calibration_study(
      R"({"planner": null, "camera": {"source": "simulated", "curve": "tof", "render": false}})");
  study["name"] = name;
  return study.dump();
}

std::string sweep_table(int rows) {
  planner::Random random(rows);
  std::string table = "true_mm,reading_mm\n";
  for (int row = 0; row < rows; ++row) {
    const double true_mm = random.uniform(300, 3000);
    table += fmt::format("{:.2f},{:.2f}\n", true_mm, true_mm + 6 * std::sin(true_mm / 300) + 2 * random.normal());
  }
  return table;
}

void place_board(Operations& lab) { lab.call("s", api::CapturePlacement{lab.call("s", api::Ask{}).requests.at(0).id}); }

template <int kPlacements>
void calibration_step_over_http(Stopwatch& watch) {
  test::ServedLab served;
  served.client->call(api::CreateStudy{default_calibration()});
  served.client->call("s", api::ImportMeasurements{{sweep_table(kPlacements - 7)}});
  watch.time(15, [&] { place_board(*served.client); });
  served.stop();
}

/// Times a command on a calibration with this many placements.
template <int kPlacements>
void time_command(Stopwatch& watch, std::vector<std::string> arguments) {
  const test::TempFolder folder;
  const std::string file = folder / "lab.db";
  Lab({file}).call(api::CreateStudy{default_calibration()});
  test::run(test::leadline({"import", "s", folder.write("sweep.csv", sweep_table(kPlacements)), "--db", file}));
  if (arguments.back().starts_with("out.")) arguments.back() = folder / arguments.back();
  arguments.insert(arguments.end(), {"--db", file});
  watch.time(kPlacements > 1000 ? 3 : 15, [&] {
    if (test::run(test::leadline(arguments)).status != 0) throw std::runtime_error("The command failed.");
  });
}

template <int kRows>
void import_and_fit(Stopwatch& watch) {
  test::ServedLab served;
  served.client->call(api::CreateStudy{default_calibration()});
  const std::string table = served.folder.write("sweep.csv", sweep_table(kRows));
  served.stop();
  watch.time(1, [&] {
    if (test::run(test::leadline({"import", "s", table, "--db", served.file})).status != 0)
      throw std::runtime_error("The import failed.");
  });
}

void first_request_of_a_big_lab(Stopwatch& watch) {
  test::ServedLab served;
  const std::string table = sweep_table(1000);
  served.stop();
  {
    db::LabFile file(served.file);
    std::vector<Entry> entries;
    for (const TablePlacement& row : read_measurements(table, "sweep")) {
      entries.push_back({event::Told{.sample = std::ssize(entries) + 1,
                                     .answer = event::Placement{row.true_mm, row.readings_mm.front()}}});
    }
    const db::Commit commit{.rows = std::ssize(entries),
                            .write = [&](std::int64_t index, db::RowWriter& row) { write_entry(entries[index], row); },
                            .summary = {.samples = std::ssize(entries)}};
    for (int study = 0; study < 1000; ++study) {
      const std::string name = fmt::format("cam-{}", study);
      file.add_study({.name = name, .kind = "calibration", .spec = default_calibration(name), .state = "active"},
                     commit);
    }
  }
  watch.time(3, [&] {
    served.start();
    served.client->call(api::ListStudies{});
    served.client->call("cam-500", api::Ask{});
  });
  watch.remark = "start, list and ask";
  served.stop();
}

void sixteen_labelers(Stopwatch& watch) {
  if (!test::has_real_data()) return;
  const auto mugs = test::real_data("pools/mug.csv");
  const std::string table = test::read_file(mugs);
  const PoolTable truth = read_pool(table, "mug.csv", {});
  test::ServedLab served;
  served.client->call(api::CreateStudy{test::labeling_study(R"({"planner": null})").dump()});
  std::string unlabelled;  // The label is the last column.
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) unlabelled += line.substr(0, line.rfind(',')) + "\n";
  served.client->call("s", api::ImportItems{{unlabelled}});

  constexpr int kLabelsEach = 50;
  const auto label = [&] {
    Client client(served.address);
    for (int done = 0; done < kLabelsEach; ++done) {
      const api::Request request = client.call("s", api::Ask{}).requests.at(0);
      const auto row = std::ranges::find(truth.ids, request.item->item) - truth.ids.begin();
      client.call("s", api::Tell{.request = request.id, .label = std::to_string(truth.labels[row])});
    }
  };
  watch.time(1, [&] {
    std::vector<std::future<void>> clients(16);
    for (auto& client : clients) client = std::async(std::launch::async, label);
    for (auto& client : clients) client.get();
  });
  watch.remark = fmt::format("{:.0f} labels/s", 16 * kLabelsEach * 1000 / watch.median_ms);
  served.stop();
}

const std::array kLoopRows = {
    Row("cli/start", [](Stopwatch& watch) { watch.time(31, [] { test::run(test::leadline({"--version"})); }); }),
    Row("cli/status/24-placements", [](Stopwatch& watch) { time_command<24>(watch, {"status", "s"}); }),
    Row("cli/tell/24-placements",
        [](Stopwatch& watch) { time_command<17>(watch, {"tell", "s", "--true-mm", "900", "--reading-mm", "901"}); }),
    Row("cli/export/24-placements",
        [](Stopwatch& watch) { time_command<24>(watch, {"export", "s", "--output", "out.json"}); }),
    Row("cli/export/100k-placements",
        [](Stopwatch& watch) { time_command<100'000>(watch, {"export", "s", "--output", "out.csv"}); }),
    Row("cli/report/24-placements",
        [](Stopwatch& watch) { time_command<24>(watch, {"report", "s", "--output", "out.html"}); }),
    Row("cli/report/100k-placements",
        [](Stopwatch& watch) { time_command<100'000>(watch, {"report", "s", "--output", "out.html"}); }),
    Row("cli/import-and-fit/100k-placements", import_and_fit<100'000>),
    Row("cli/import-and-fit/1m-placements", import_and_fit<1'000'000>),
    Row("http/calibration-step/24-placements", calibration_step_over_http<24>),
    Row("http/calibration-step/240-placements", calibration_step_over_http<240>),
    Row("http/calibration-step/100k-placements", calibration_step_over_http<100'000>),
    Row("http/first-request/1000-studies-1m-samples", first_request_of_a_big_lab),
    Row("http/labeling/16-clients-on-mugs", sixteen_labelers),
};

}  // namespace
}  // namespace leadline::bench
