#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "orchestrator/api/json.hpp"

namespace leadline::simulation {

/// The chance of each mishap, for each request.
struct Faults {
  double mistyped = 0;      ///< A true distance with a wrong digit, or in the wrong unit.
  double wrong_labels = 0;  ///< Another class than the true one.
  double dropouts = 0;      ///< The work is done and never told.
  double late = 0;          ///< Told after the lease has run out.
  double repeated = 0;      ///< Told twice.
};

/// A study, and what its `simulation` table says. docs/simulating.md lists the keys.
struct Plan {
  /// Throws std::invalid_argument, naming the key.
  explicit Plan(Json spec);

  Json study;
  bool is_calibration = false;
  bool has_tolerance = false;
  std::string table;  ///< The path of the user's own world, or empty for a built-in one.
  std::int64_t samples = 0;
  std::int64_t batch = 1;
  std::vector<std::int64_t> checkpoints;  ///< Sample counts at which the model is scored, ending with `samples`.
  double seconds_per_sample = 0;
  bool render = false;
  Faults faults;
  std::optional<double> target;
};

/// Names the faults that can happen, as in "mistyped 0.05, late 0.1".
std::string describe(const Faults& faults);

}  // namespace leadline::simulation
