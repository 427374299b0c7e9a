#include "planner/numeric/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace leadline::planner {
namespace {

std::atomic<unsigned> thread_limit = 0;
thread_local bool inside_task = false;

struct InsideTask {
  InsideTask() { inside_task = true; }
  ~InsideTask() { inside_task = false; }
};

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  static const unsigned cores = std::thread::hardware_concurrency();
  const std::size_t threads = std::min<std::size_t>(count, thread_limit > 0 ? thread_limit.load() : cores);
  if (inside_task || threads < 2) {
    for (std::size_t index = 0; index < count; ++index) task(index);
    return;
  }
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    const InsideTask marker;
    for (std::size_t index = next++; index < count; index = next++) task(index);
  };
  std::vector<std::future<void>> workers(threads - 1);
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  work();
  for (auto& worker : workers) worker.get();
}

void limit_threads(unsigned threads) { thread_limit = threads; }

}  // namespace leadline::planner
