#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace leadline::simulation {

inline constexpr const char* kRandomRule = "random";
inline constexpr const char* kSweepRule = "sweep";
inline constexpr const char* kRmse = "rmse_mm";
inline constexpr const char* kAccuracy = "accuracy";

/// By the names that users give in gates. NaN where a run has no such figure.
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

/// Its fields are the keys of the stored file.
struct Results {
  static constexpr bool kInline = true;

  std::string study;
  std::string metric;      ///< What the curves show: rmse_mm or accuracy.
  std::string conditions;  ///< The world, the number of samples and the faults, in words.
  std::string task;        ///< Of a labelled table: those conditions, less its name and features.
  std::string settings;    ///< A digest of the rest of the study.
  std::optional<double> target;
  std::vector<std::int64_t> checkpoints;
  std::vector<Arm> arms;
  std::string own_arm;  ///< The one with the study's own model and rule, if that ran.

  bool higher_is_better() const { return metric == kAccuracy; }
  const Arm* find(const std::string& name) const;

  bool operator==(const Results&) const = default;
};

/// Whether every arm has every seed, checkpoint and metric.
bool is_whole(const Results& results);

/// Adds the runs of other seeds. Throws std::invalid_argument unless `more` differs from `results` only in its seeds.
void merge(Results& results, const Results& more, const std::string& source);

}  // namespace leadline::simulation
