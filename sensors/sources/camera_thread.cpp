#include "sensors/sources/camera_thread.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

namespace leadline::sensors {

/// All that the thread touches, shared with it so that it can be left behind.
class CameraThread::Worker {
 public:
  Worker(Opener open, Seconds timeout) : open_(std::move(open)), timeout_(timeout) {}

  void run() {
    std::unique_ptr<FrameSource> source;
    for (Seconds rest{0}; const std::optional<std::shared_ptr<Job>> job = next_job(rest);) {
      try {
        rest = step(source, job->get());
      } catch (const std::exception& error) {
        report(error.what(), job->get());
        source.reset();  // After the report, since stopping a lost camera is where SDKs hang.
        rest = std::min(timeout_ / 5, Seconds(1));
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

  CaptureInfo take(const FrameRequest& request, const std::function<void(DepthFrame)>& visit) {
    const auto job = std::make_shared<Job>(Job{request});
    submit(job);
    try {
      while (std::optional<DepthFrame> frame = next_frame(*job)) visit(std::move(*frame));
    } catch (...) {
      abandon(job);
      throw;
    }
    return job->info.value();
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
    FrameRequest request;
    std::optional<DepthFrame> frame;  ///< On its way to the caller.
    std::optional<CaptureInfo> info;
    std::exception_ptr failure;
    bool abandoned = false;
  };

  [[noreturn]] void give_up() const {
    throw CameraUnavailable(closing_ ? "The camera was closed during the capture." : kHanging);
  }

  /// Twice the timeout, so that a source can first give its own, better account of a silent camera.
  bool hangs() const { return std::chrono::steady_clock::now() - alive_at_ > 2 * timeout_; }

  void submit(const std::shared_ptr<Job>& job) {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(job);
    changed_.notify_all();
  }

  void abandon(const std::shared_ptr<Job>& job) {
    const std::lock_guard lock(mutex_);
    job->abandoned = true;
    std::erase(jobs_, job);
    changed_.notify_all();
  }

  /// Nothing once the job is done.
  std::optional<DepthFrame> next_frame(Job& job) {
    std::unique_lock lock(mutex_);
    while (!job.frame && !job.info && !job.failure && !closing_ && !hangs()) changed_.wait_for(lock, timeout_ / 10);
    if (job.failure) std::rethrow_exception(job.failure);
    if (!job.frame && !job.info) give_up();
    changed_.notify_all();
    return std::exchange(job.frame, std::nullopt);
  }

  /// Throws once nobody waits for the job. Needs the lock.
  void beat(const Job& job) {
    if (closing_) give_up();
    if (job.abandoned) throw std::invalid_argument("Nobody waits for this capture.");  // So the source stays open.
    alive_at_ = std::chrono::steady_clock::now();
  }

  /// Waits until the caller has taken the frame before.
  void hand_over(Job& job, DepthFrame frame) {
    std::unique_lock lock(mutex_);
    for (beat(job); job.frame; beat(job)) changed_.wait_for(lock, timeout_ / 10);
    job.frame = std::move(frame);
    changed_.notify_all();
  }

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
    std::optional<Snapshot> seen = source->watch();
    const std::lock_guard lock(mutex_);
    if (seen || !source->streams()) {
      view_.working = true;
      view_.trouble.clear();
      changed_.notify_all();
    }
    if (seen) view_.latest = std::make_shared<Snapshot>(std::move(*seen));
    if (seen && source->streams() && !view_.streaming_since) view_.streaming_since = std::chrono::steady_clock::now();
    return source->streams() ? Seconds(0) : std::min(timeout_ / 5, Seconds(0.1));
  }

  void serve(FrameSource& source, Job& job) {
    const FrameSink sink{.add = [&](DepthFrame frame) { hand_over(job, std::move(frame)); },
                         .heartbeat =
                             [&] {
                               const std::lock_guard lock(mutex_);
                               beat(job);
                             }};
    try {
      CaptureInfo info = source.take(job.request, sink);
      const std::lock_guard lock(mutex_);
      job.info = std::move(info);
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
  const Seconds timeout_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Job>> jobs_;
  View view_;
  Instant alive_at_ = std::chrono::steady_clock::now();
  bool closing_ = false;
};

CameraThread::CameraThread(Opener open, Seconds timeout)
    : worker_(std::make_shared<Worker>(std::move(open), timeout)), thread_([worker = worker_] { worker->run(); }) {}

CameraThread::~CameraThread() { close(); }

CameraThread::View CameraThread::view() const { return worker_->view(); }
CaptureInfo CameraThread::take(const FrameRequest& request, const std::function<void(DepthFrame)>& visit) {
  return worker_->take(request, visit);
}
void CameraThread::await_start(Seconds limit) { worker_->await_start(limit); }
void CameraThread::close() { worker_->close(); }

}  // namespace leadline::sensors
