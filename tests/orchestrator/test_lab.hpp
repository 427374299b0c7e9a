#pragma once

#include <optional>
#include <string>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "orchestrator/api/http.hpp"
#include "orchestrator/lab/errors.hpp"
#include "orchestrator/lab/lab.hpp"
#include "tests/support/files.hpp"

namespace leadline::test {

using api::Caller;
using api::Role;

/// A lab or a client that also takes calls as users' scripts write them, so that tests hold them to docs/http.md.
template <class Base>
class Scripted : public Base {
 public:
  using Base::Base;

  /// `path` is below /v1/. `arguments` are the body, or else the query.
  api::File send(std::string_view method, const std::string& path, const Json& arguments = {}, std::string table = {},
                 Caller caller = {}) {
    api::Target target = api::parse_target("/v1/" + path);
    const api::Route& route = api::find_route(method, target);
    api::check_access(route, caller);
    if (method == "POST" && route.upload == nullptr) {
      table = arguments.is_null() ? "" : arguments.dump();
    } else {
      for (const auto& [key, value] : arguments.items()) {
        target.query.emplace_back(key, value.is_string() ? value.template get<std::string>() : value.dump());
      }
    }
    return api::write_reply(route, this->perform(api::read_call(route, target, std::move(table), std::move(caller))));
  }

  Json get(const std::string& path, const Json& query = {}, Caller caller = {}) {
    return Json::parse(send("GET", path, query, {}, std::move(caller)).bytes);
  }
  Json post(const std::string& path, const Json& body = {}, Caller caller = {}) {
    return Json::parse(send("POST", path, body, {}, std::move(caller)).bytes);
  }
  Json upload(const std::string& path, std::string table, const Json& query = {}) {
    return Json::parse(send("POST", path, query, std::move(table)).bytes);
  }
};

/// A real lab file on a clock that the test sets. Calls go to the study "s".
class TestLab {
 public:
  TestLab() { restart(); }
  explicit TestLab(const Json& study) : TestLab() { lab->post("studies", study); }

  void restart() {
    lab.reset();
    lab.emplace(LabOptions{folder / "lab.db", [this] { return now; }});
  }

  Json post(const std::string& operation, const Json& body = {}, Caller caller = {}) {
    return lab->post("studies/s/" + operation, body, std::move(caller));
  }
  Json send_table(const std::string& operation, std::string table, const Json& query = {}) {
    return lab->upload("studies/s/" + operation, std::move(table), query);
  }
  /// The first request of an `ask`.
  Json ask(const Json& body = {}, Caller caller = {}) {
    return post("ask", body, std::move(caller)).at("requests").at(0);
  }
  Json status() { return lab->get("studies/s"); }
  Json details() { return lab->get("studies/s/details"); }
  std::string exported(const char* format) { return lab->send("GET", "studies/s/export", {{"format", format}}).bytes; }

  TempFolder folder;
  Time now = parse_time("2027-03-01T12:00Z");  // A Monday.
  std::optional<Scripted<Lab>> lab;
};

/// The HTTP status that `work` ends with.
template <class Work>
int status_of(const Work& work) {
  try {
    work();
    return 200;
  } catch (const std::exception& error) {
    return refusal_of(error).status;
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
