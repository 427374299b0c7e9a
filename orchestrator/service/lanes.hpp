#pragma once

#include <functional>
#include <memory>
#include <string>

namespace leadline {

/// Runs work off the network thread. Work in one lane runs in order, and waiting in a lane occupies no thread, so a
/// slow study holds up only its own callers.
class Lanes {
 public:
  Lanes();
  /// Waits for all work.
  ~Lanes();

  /// What `work` throws is logged.
  void post(const std::string& lane, std::function<void()> work);
  /// Does nothing if the lane has work, waiting or running, that was posted this way.
  void post_unless_pending(const std::string& lane, std::function<void()> work);

 private:
  struct Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace leadline
