#include "planner/numeric/parallel.hpp"

#include <optional>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace leadline::planner {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) return task(0);
  // Isolated, or a thread that waits here could start another caller's task while it holds this caller's locks.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner()); });
}

void limit_threads(unsigned threads) {
  static std::optional<tbb::global_control> limit;
  limit.reset();
  if (threads > 0) limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
}

}  // namespace leadline::planner
