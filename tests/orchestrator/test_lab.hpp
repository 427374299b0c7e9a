#pragma once

#include <optional>
#include <string>

#include <fmt/core.h>

#include "orchestrator/lab/lab.hpp"
#include "tests/support/files.hpp"

namespace leadline::test {

/// A real lab file on a clock that the test sets. Calls go to the study "s".
class TestLab {
 public:
  TestLab() { restart(); }
  explicit TestLab(const Json& study) : TestLab() { lab->post("studies", study); }

  void restart() {
    lab.reset();
    lab.emplace(LabOptions{folder / "lab.db", [this] { return now; }});
  }

  Json post(const std::string& operation, Json body = {}, Caller caller = {}) {
    return lab
        ->call({.method = "POST",
                .path = "studies/s/" + operation,
                .arguments = std::move(body),
                .caller = std::move(caller)})
        .json;
  }
  Json send_table(const std::string& operation, std::string table, Json query = {}) {
    return lab->call({"POST", "studies/s/" + operation, std::move(query), std::move(table)}).json;
  }
  /// The first request of an `ask`.
  Json ask(Json body = {}) { return post("ask", std::move(body)).at("requests").at(0); }
  Json status() { return lab->get("studies/s"); }
  Json details() { return lab->get("studies/s/details"); }
  std::string exported(const char* format) { return lab->call({"GET", "studies/s/export", {{"format", format}}}).file; }

  TempFolder folder;
  Time now = parse_time("2027-03-01T12:00Z");  // A Monday.
  std::optional<Lab> lab;
};

/// The HTTP status that `work` ends with.
template <class Work>
int status_of(const Work& work) {
  try {
    work();
    return 200;
  } catch (const std::exception& error) {
    return Refusal::from(error).status;
  }
}

/// `changes` is JSON, merged over a study that is quick to fit.
inline Json calibration_study(const char* changes = "{}") {
  Json study = Json::parse(R"({"name": "s", "kind": "calibration", "range": {"min_mm": 300, "max_mm": 3000},
                               "planner": {"model": "bumps"}})");
  study.merge_patch(Json::parse(changes));
  return study;
}

inline Json labeling_study(const char* changes = "{}") {
  Json study = Json::parse(R"({"name": "s", "kind": "labeling", "labels": {"classes": ["fail", "success"]},
                               "planner": {"model": "forest"}})");
  study.merge_patch(Json::parse(changes));
  return study;
}

/// Items i0, i1, … along a line from x = 0.
inline std::string line_pool(int count, int first = 0) {
  std::string table = "id,x\n";
  for (int item = first; item < first + count; ++item) table += fmt::format("i{0},{0}\n", item);
  return table;
}

}  // namespace leadline::test
