#pragma once

#include <functional>
#include <future>
#include <thread>

namespace leadline::sensors {

/// A thread that may get stuck in a camera's SDK. Its destructor waits a second for it and then leaves it behind, so
/// `work` must own all that it uses. While one is left behind, the process exits without running the SDK's static
/// destructors, which could hang or crash under it.
class DetachableThread {
 public:
  explicit DetachableThread(std::function<void()> work);
  ~DetachableThread();
  DetachableThread(const DetachableThread&) = delete;
  DetachableThread& operator=(const DetachableThread&) = delete;

 private:
  std::future<void> done_;
  std::thread thread_;
};

}  // namespace leadline::sensors
