#include "orchestrator/service/lanes.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <spdlog/spdlog.h>

namespace leadline {
namespace {

/// Far more than the cores, since these threads also wait for disks and cameras.
constexpr std::size_t kLaneThreads = 32;

void run_logged(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
  }
}

}  // namespace

// Asio's strands are not used, since they allocate in a destructor, where a failure ends the process.
struct Lanes::Pool {
  struct Job {
    std::function<void()> work;
    bool recurs = false;
  };
  using Queues = std::map<std::string, std::list<Job>>;  ///< A lane's first job is running, or is about to.

  void post(const std::string& lane, std::function<void()> work, bool recurs) {
    std::list<Job> job = {{std::move(work), recurs}};
    const auto [queue, idle] = lanes.try_emplace(lane);
    if (recurs && std::ranges::any_of(queue->second, &Job::recurs)) return;
    if (idle && !start(queue)) {
      lanes.erase(queue);
      throw std::bad_alloc();
    }
    queue->second.splice(queue->second.end(), job);
  }

  bool start(Queues::iterator lane) try {
    boost::asio::post(threads, [this, lane] { run(lane); });
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }

  /// Gives the thread up after one job, unless there is no memory for that.
  void run(Queues::iterator lane) {
    std::list<Job>& jobs = lane->second;
    std::unique_lock lock(mutex);
    do {
      const std::function<void()>& work = jobs.front().work;
      lock.unlock();
      run_logged(work);
      lock.lock();
      jobs.pop_front();
    } while (!jobs.empty() && !start(lane));
    if (jobs.empty()) lanes.erase(lane);
  }

  boost::asio::thread_pool threads{kLaneThreads};
  std::mutex mutex;
  Queues lanes;
};

Lanes::Lanes() : pool_(std::make_unique<Pool>()) {}
Lanes::~Lanes() { pool_->threads.join(); }

void Lanes::post(const std::string& lane, std::function<void()> work) {
  const std::lock_guard lock(pool_->mutex);
  pool_->post(lane, std::move(work), false);
}

void Lanes::post_unless_pending(const std::string& lane, std::function<void()> work) {
  const std::lock_guard lock(pool_->mutex);
  pool_->post(lane, std::move(work), true);
}

}  // namespace leadline
