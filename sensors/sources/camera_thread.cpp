#include "sensors/sources/camera_thread.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace leadline::sensors {

/// All that the thread touches, shared with it so that it can be left behind.
class CameraThread::Worker {
 public:
  Worker(Opener open, Seconds patience) : open_(std::move(open)), patience_(patience) {}

  void run() {
    std::unique_ptr<FrameSource> source;
    for (Seconds rest{0}; const std::optional<std::shared_ptr<Job>> job = next_job(rest);) {
      try {
        rest = step(source, job->get());
      } catch (const std::exception& error) {
        report(error.what(), job->get());
        source.reset();  // After the report, since stopping a lost camera is where SDKs hang.
        rest = std::min(patience_ / 5, Seconds(1));
      }
    }
  }

  View view() {
    const std::lock_guard lock(mutex_);
    return hangs() ? View{.trouble = kHanging} : view_;
  }

  void await_start(Seconds limit) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, limit, [&] { return view_.working || !view_.trouble.empty(); });
  }

  Footage take(const Order& order) {
    const auto job = std::make_shared<Job>(Job{order});
    std::unique_lock lock(mutex_);
    jobs_.push_back(job);
    changed_.notify_all();
    while (!job->footage && !job->failure && !closing_ && !hangs()) changed_.wait_for(lock, patience_ / 10);
    if (job->footage) return std::move(*job->footage);
    if (job->failure) std::rethrow_exception(job->failure);
    job->abandoned = true;
    std::erase(jobs_, job);
    give_up();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    changed_.notify_all();
  }

 private:
  static constexpr const char* kHanging =
      "The camera's driver does not answer; unplug the camera and plug it in again.";

  struct Job {
    Order order;
    std::optional<Footage> footage;
    std::exception_ptr failure;
    bool abandoned = false;
  };

  [[noreturn]] void give_up() const {
    throw CameraUnavailable(closing_ ? "The camera was closed during the capture." : kHanging);
  }

  /// Twice the patience, so that a source can first give its own, better account of a silent camera.
  bool hangs() const { return std::chrono::steady_clock::now() - alive_at_ > 2 * patience_; }

  /// Null when there is no job after `rest`, and nothing when closing.
  std::optional<std::shared_ptr<Job>> next_job(Seconds rest) {
    std::unique_lock lock(mutex_);
    alive_at_ = std::chrono::steady_clock::now();
    changed_.wait_for(lock, rest, [&] { return closing_ || !jobs_.empty(); });
    if (closing_) return std::nullopt;
    if (jobs_.empty()) return nullptr;
    std::shared_ptr<Job> job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  /// Returns how long to rest.
  Seconds step(std::unique_ptr<FrameSource>& source, Job* job) {
    if (!source) source = open_();
    if (job != nullptr) {
      serve(*source, *job);
      return {};
    }
    std::optional<Footage> seen = source->watch();
    const std::lock_guard lock(mutex_);
    if (seen || !source->streams()) {
      view_.working = true;
      view_.trouble.clear();
      changed_.notify_all();
    }
    if (seen) view_.latest = std::make_shared<Footage>(std::move(*seen));
    if (seen && source->streams() && !view_.streaming_since) view_.streaming_since = std::chrono::steady_clock::now();
    return source->streams() ? Seconds(0) : std::min(patience_ / 5, Seconds(0.1));
  }

  void serve(FrameSource& source, Job& job) {
    const Pulse pulse = [&] {
      const std::lock_guard lock(mutex_);
      if (closing_ || job.abandoned) give_up();
      alive_at_ = std::chrono::steady_clock::now();
    };
    try {
      Footage footage = source.take(job.order, pulse);
      const std::lock_guard lock(mutex_);
      job.footage = std::move(footage);
    } catch (const std::invalid_argument&) {
      const std::lock_guard lock(mutex_);
      job.failure = std::current_exception();
    }
    changed_.notify_all();
  }

  void report(const std::string& trouble, Job* job) {
    const std::lock_guard lock(mutex_);
    view_ = {.trouble = trouble};
    if (job != nullptr) job->failure = std::make_exception_ptr(CameraUnavailable(trouble));
    changed_.notify_all();
  }

  const Opener open_;
  const Seconds patience_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Job>> jobs_;
  View view_;
  Instant alive_at_ = std::chrono::steady_clock::now();
  bool closing_ = false;
};

CameraThread::CameraThread(Opener open, Seconds patience)
    : worker_(std::make_shared<Worker>(std::move(open), patience)), thread_([worker = worker_] { worker->run(); }) {}

CameraThread::~CameraThread() { close(); }

CameraThread::View CameraThread::view() const { return worker_->view(); }
Footage CameraThread::take(const Order& order) { return worker_->take(order); }
void CameraThread::await_start(Seconds limit) { worker_->await_start(limit); }
void CameraThread::close() { worker_->close(); }

}  // namespace leadline::sensors
