#include "orchestrator/service/lanes.hpp"

#include <map>
#include <mutex>
#include <set>

#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>

namespace leadline {
namespace {

/// Far more than the cores, since these threads also wait for disks and cameras.
constexpr std::size_t kLaneThreads = 32;

}  // namespace

struct Lanes::Pool {
  struct Lane {
    explicit Lane(boost::asio::thread_pool& pool) : strand(pool.get_executor()) {}

    boost::asio::strand<boost::asio::thread_pool::executor_type> strand;
    std::size_t unfinished = 0;
  };

  boost::asio::thread_pool threads{kLaneThreads};
  std::mutex mutex;
  std::map<std::string, Lane> lanes;
  std::set<std::string> pending;
};

Lanes::Lanes() : pool_(std::make_unique<Pool>()) {}
Lanes::~Lanes() { pool_->threads.join(); }

void Lanes::post(const std::string& lane, std::function<void()> work) {
  const std::lock_guard lock(pool_->mutex);
  const auto place = pool_->lanes.try_emplace(lane, pool_->threads).first;
  ++place->second.unfinished;
  boost::asio::post(place->second.strand, [pool = pool_.get(), place, work = std::move(work)] {
    work();
    const std::lock_guard finishing(pool->mutex);
    if (--place->second.unfinished == 0) pool->lanes.erase(place);
  });
}

void Lanes::post_unless_pending(const std::string& lane, std::function<void()> work) {
  if (const std::lock_guard lock(pool_->mutex); !pool_->pending.insert(lane).second) return;
  post(lane, [pool = pool_.get(), lane, work = std::move(work)] {
    work();
    const std::lock_guard lock(pool->mutex);
    pool->pending.erase(lane);
  });
}

}  // namespace leadline
