#pragma once

#include <cstddef>
#include <functional>

namespace leadline::planner {

/// Calls `task(0)` … `task(count - 1)` on all cores, and rethrows a task's exception. Tasks may call it
/// too. Split work by its size, never by the number of threads, so that results do not depend on it.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// Caps the threads of every later `parallel_for`. Zero, the default, means one for each core. Call it
/// from one thread.
void limit_threads(unsigned threads);

}  // namespace leadline::planner
