#pragma once

#include <functional>
#include <future>
#include <thread>

namespace leadline::sensors {

/// A thread that may get stuck in a camera's SDK. Its destructor waits a second for it and then leaves it behind, so
/// `work` must own all that it uses. While one is left behind, the process exits without running the SDK's static
/// destructors, which could hang or crash under it.
class LooseThread {
 public:
  explicit LooseThread(std::function<void()> work);
  ~LooseThread();
  LooseThread(const LooseThread&) = delete;
  LooseThread& operator=(const LooseThread&) = delete;

 private:
  std::future<void> done_;
  std::thread thread_;
};

}  // namespace leadline::sensors
