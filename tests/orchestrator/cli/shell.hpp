#pragma once

#include <string>
#include <vector>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "orchestrator/api/json.hpp"
#include "tests/support/process.hpp"

namespace leadline::test {

/// Runs `leadline` on a lab file of its own.
struct Shell {
  std::vector<std::string> line(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"--db", folder / "lab.db"});
    return leadline(std::move(arguments));
  }
  Finished operator()(std::vector<std::string> arguments, const std::string& input = "") const {
    return run(line(std::move(arguments)), input);
  }
  /// For a command that must succeed.
  Json json(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "--json");
    const Finished finished = (*this)(std::move(arguments));
    INFO(finished.err);
    REQUIRE(finished.status == 0);
    return Json::parse(finished.out);
  }

  /// These create the study "s" from s.toml.
  void create_calibration(const std::string& lines = "") const {
    json({"new", folder.write("s.toml",
                              "name = 's'\nkind = 'calibration'\nrange = { min_mm = 500, max_mm = 3200 }\n" + lines)});
  }
  void create_labeling(const std::string& lines = "") const {
    json({"new",
          folder.write("s.toml", "name = 's'\nkind = 'labeling'\nlabels.classes = ['fail', 'success']\n" + lines)});
  }

  TempFolder folder;
};

}  // namespace leadline::test
