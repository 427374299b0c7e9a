#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "orchestrator/table/measurements.hpp"
#include "orchestrator/table/pool.hpp"
#include "planner/numeric/random.hpp"
#include "tests/benchmarks/benchmark.hpp"

namespace leadline::bench {
namespace {

std::string pool_csv(int rows, char separator) {
  planner::Random random(1);
  std::string csv = "id";
  csv.reserve(static_cast<std::size_t>(rows) * 130);
  for (int column = 0; column < 16; ++column) csv += fmt::format("{}x{}", separator, column);
  for (int row = 0; row < rows; ++row) {
    csv += fmt::format("\n{}", row);
    for (int column = 0; column < 16; ++column) csv += fmt::format("{}{:.4f}", separator, random.normal());
  }
  if (separator == ';') std::ranges::replace(csv, '.', ',');
  return csv;
}

std::string pool_json_lines(int rows) {
  planner::Random random(1);
  std::string lines;
  for (int row = 0; row < rows; ++row) {
    lines += fmt::format("{{\"id\": {}", row);
    for (int column = 0; column < 16; ++column) lines += fmt::format(", \"x{}\": {:.4f}", column, random.normal());
    lines += "}\n";
  }
  return lines;
}

void note_rate(Stopwatch& watch, const std::string& bytes) {
  watch.remark = fmt::format("{:.0f} MB/s", static_cast<double>(bytes.size()) / 1e3 / watch.median_ms);
}

void time_read_pool(Stopwatch& watch, const std::string& bytes) {
  watch.time(3, [&] { read_pool(bytes, "pool", {}); });
  note_rate(watch, bytes);
}

const Row kReadPool("library/read-pool/100k-x16",
                    [](Stopwatch& watch) { time_read_pool(watch, pool_csv(100'000, ',')); });
const Row kReadLargePool("library/read-pool/1M-x16",
                         [](Stopwatch& watch) { time_read_pool(watch, pool_csv(1'000'000, ',')); });
const Row kReadCommaPool("library/read-pool/100k-x16-decimal-commas",
                         [](Stopwatch& watch) { time_read_pool(watch, pool_csv(100'000, ';')); });
const Row kReadJsonPool("library/read-pool/100k-x16-json-lines",
                        [](Stopwatch& watch) { time_read_pool(watch, pool_json_lines(100'000)); });

const Row kReadMeasurements("library/read-measurements/1M-rows", [](Stopwatch& watch) {
  planner::Random random(1);
  std::string csv = "true_m,reading_m\n";
  for (int row = 0; row < 1'000'000; ++row)
    csv += fmt::format("{:.6f},{:.6f}\n", random.uniform(1, 3), random.uniform(1, 3));
  watch.time(3, [&] { read_measurements(csv, "measurements"); });
  note_rate(watch, csv);
});

}  // namespace
}  // namespace leadline::bench
