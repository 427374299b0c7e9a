#include "sensors/sources/detachable_thread.hpp"

#include <cstdio>
#include <cstdlib>

namespace leadline::sensors {
namespace {

void exit_at_once_if_stuck(int status, void* done) {
  const std::unique_ptr<std::future<void>> finished(static_cast<std::future<void>*>(done));
  if (finished->wait_for(std::chrono::seconds(0)) == std::future_status::ready) return;
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace

DetachableThread::DetachableThread(std::function<void()> work) {
  std::packaged_task<void()> task(std::move(work));
  done_ = task.get_future();
  thread_ = std::thread(std::move(task));
}

DetachableThread::~DetachableThread() {
  if (done_.wait_for(std::chrono::seconds(1)) == std::future_status::ready) {
    thread_.join();
    return;
  }
  thread_.detach();
  // Exit handlers run last to first, so this one comes before any that the SDK has registered.
  on_exit(exit_at_once_if_stuck, new (std::nothrow) std::future<void>(std::move(done_)));
}

}  // namespace leadline::sensors
