#include "planner/numeric/parallel.hpp"

#include <optional>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace leadline::planner {
namespace {

/// It cannot see how Debian's oneTBB orders its threads, and would report every loop.
#ifdef __SANITIZE_THREAD__
constexpr bool kUnderThreadSanitizer = true;
#else
constexpr bool kUnderThreadSanitizer = false;
#endif

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count < 2 || kUnderThreadSanitizer) {
    for (std::size_t index = 0; index < count; ++index) task(index);
    return;
  }
  // Isolated, or a thread that waits here could start another caller's task while it holds this caller's locks.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, task, tbb::simple_partitioner()); });
}

void limit_threads(unsigned threads) {
  static std::optional<tbb::global_control> limit;
  limit.reset();
  if (threads > 0) limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
}

}  // namespace leadline::planner
