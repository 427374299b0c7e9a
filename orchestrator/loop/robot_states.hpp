#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/lab_file.hpp"
#include "orchestrator/api/status.hpp"
#include "orchestrator/loop/events.hpp"

namespace leadline {

/// What belongs to each robot of a lab, whichever study it works for: its running trial, its faults in a row, and
/// whether it waits for a person. It changes in the same transaction as the log. Safe to share between threads.
class RobotStates {
 public:
  explicit RobotStates(const std::vector<db::RobotRow>& stored);

  db::RobotRow state(const std::string& name) const;
  std::vector<db::RobotRow> all() const;
  /// Why the robot gets no request, if it waits.
  std::optional<api::Idle> waiting(const std::string& name) const;

  /// Has `store` commit the entries, with the robots that they change. Throws a 409 Refusal instead where they would
  /// move a robot that waits, or start its second trial.
  void commit(const std::string& study, std::span<const Entry> entries,
              const std::function<void(std::vector<db::RobotRow>)>& store);

 private:
  std::mutex committing_;
  mutable std::mutex reading_;
  std::map<std::string, db::RobotRow> robots_;
};

/// Whether the entry adds to its author's faults in a row.
bool is_fault(const Entry& entry);

}  // namespace leadline
