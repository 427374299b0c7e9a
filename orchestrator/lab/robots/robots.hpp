#pragma once

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <thread>

#include "orchestrator/lab/lab.hpp"

namespace leadline {

/// Asks for one request in the name of the study's robot, runs its command, and tells what came of it.
/// Returns false, having done nothing, when the robot is not due or gets no request.
bool run_trial(Lab& lab, const std::string& study, const std::stop_token& stop = {});

/// Runs the campaigns' robots and notification commands, each on a thread of its own.
class Robots {
 public:
  explicit Robots(Lab& lab);
  ~Robots();

  /// Ends the running commands as their time limit would, waits for them, and starts no more.
  void stop();

  /// Brings the study up to the clock, and starts its robot if that is due and idle. The robot then goes on for as
  /// long as it gets requests. Logs a failure, and never throws.
  void attend(const std::string& study);

 private:
  struct Worker {
    std::atomic<bool> busy = true;
    std::jthread thread;
  };

  void notify(const Json& event);

  Lab& lab_;
  std::mutex mutex_;
  bool stopped_ = false;
  std::set<std::string> failing_;
  std::map<std::string, Worker> robots_;  ///< By the robot's name, so that none ever runs two commands.
  std::list<Worker> notifications_;
  Lab::Subscription subscription_;
};

}  // namespace leadline
