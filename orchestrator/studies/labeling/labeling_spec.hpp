#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "orchestrator/lab/robots/command.hpp"
#include "orchestrator/studies/labeling/schedule.hpp"
#include "orchestrator/formats/table/pool.hpp"
#include "planner/labeling/options.hpp"

namespace leadline {

class QualityGate;

struct ParameterRange {
  std::string name;
  double low = 0;
  double high = 0;
};

struct RobotSpec {
  std::string name = "robot";
  Command command{.time_limit_s = 300};  ///< With no arguments where the study names no program.
  std::vector<std::string> notify;
  std::int64_t max_faults = 3;
};

/// A labeling study's file, checked. docs/study-file.md explains each key.
struct LabelingSpec {
  planner::LabelingOptions planner;
  PoolOptions columns;  ///< With the classes.
  std::string pool_file;
  std::vector<ParameterRange> ranges;
  std::shared_ptr<const QualityGate> quality_gate;  ///< Null without `pool.matcher`.

  double lease_s = 600;
  std::int64_t overlap = 1;
  double overlap_share = 1;
  double audit_share = 0.05;
  double object_change_cost = 0;

  std::optional<std::int64_t> max_samples;
  std::optional<double> target_accuracy;
  std::optional<std::int64_t> plateau;

  RobotSpec robot;
  std::optional<Schedule> schedule;

  const std::vector<std::string>& classes() const { return columns.classes; }
};

/// Throws std::invalid_argument, naming the key.
LabelingSpec parse_labeling_spec(const Json& study);

}  // namespace leadline
