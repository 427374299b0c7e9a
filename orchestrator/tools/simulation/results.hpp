#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/api/json.hpp"

namespace leadline::simulation {

using Metrics = std::map<std::string, double>;

/// One study, from its first request to its end.
struct Run {
  std::uint64_t seed = 0;
  Metrics metrics;  ///< At the end.
  // At each checkpoint. A study that ended early keeps its last values.
  std::vector<double> curve;
  std::vector<double> minutes;

  bool operator==(const Run&) const = default;
};

/// One model and rule.
struct Arm {
  std::string name;  ///< The rule, or "model/rule" where models are compared.
  std::string model;
  std::string rule;
  bool is_reference = false;  ///< Not asked for, but always run for comparison. Gates pass it by.
  std::vector<Run> runs;      ///< By seed. Every arm has the same seeds.

  bool operator==(const Arm&) const = default;
};

struct Results {
  std::string study;
  std::string metric;      ///< What the curves show: rmse_mm or accuracy.
  std::string conditions;  ///< The world, the number of samples and the faults, in words.
  std::string settings;    ///< A digest of the rest of the study.
  std::optional<double> target;
  std::vector<std::int64_t> checkpoints;
  std::vector<Arm> arms;

  bool higher_is_better() const { return metric == "accuracy"; }
  const Arm* find(const std::string& name) const;

  bool operator==(const Results&) const = default;
};

/// The stored form, which `summarise` adds its figures to.
Json results_json(const Results& results);

/// Throws std::invalid_argument, naming `source`, for anything but the output of a simulation.
Results parse_results(const Json& json, const std::string& source);

/// Adds the runs of other seeds. Throws std::invalid_argument unless `more` differs from `results` only in its seeds.
void merge(Results& results, const Results& more, const std::string& source);

}  // namespace leadline::simulation
