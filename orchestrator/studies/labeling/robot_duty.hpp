#pragma once

#include <optional>

#include "orchestrator/loop/study.hpp"
#include "orchestrator/studies/labeling/labeling_setup.hpp"
#include "orchestrator/studies/labeling/windows.hpp"

namespace leadline {

/// When the service should run a study's own robot: in its schedule's windows, or while someone has ordered it.
class RobotDuty {
 public:
  /// All must outlive it.
  RobotDuty(const Study& study, const LabelingSetup& setup, const std::optional<Windows>& windows)
      : study_(study), setup_(setup), windows_(windows) {}

  void order(const api::OrderRobot& call);
  /// The robot with the command to run, if that should be running now.
  std::optional<api::RobotSpec> due() const;
  /// Why the robot's last ask got nothing, if it did.
  void note_idle(std::optional<api::Idle> idle) { idle_ = std::move(idle); }

  void add_to(api::LabelingStatus& status) const;

 private:
  struct Order {
    api::RobotSpec robot;
    Time until;
    std::int64_t until_samples = 0;
  };

  const Study& study_;
  const LabelingSetup& setup_;
  const std::optional<Windows>& windows_;
  std::optional<Order> order_;
  std::optional<api::Idle> idle_;
};

}  // namespace leadline
