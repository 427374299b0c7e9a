// An SDK at its worst: a read never returns, and nor does its clean-up at exit.
#include <fstream>
#include <thread>

#include "sensors/sources/backend.hpp"

namespace leadline::test {
namespace {

void hang() { std::this_thread::sleep_for(std::chrono::hours(1)); }

struct HangsAtExit {
  ~HangsAtExit() { hang(); }
} hangs_at_exit;

/// Creates the file at the camera's path once it is stuck.
struct HangingStream : sensors::DepthStream {
  sensors::CameraIdentity identity() const override { return {}; }
  std::optional<sensors::DepthFrame> read() override {
    std::ofstream(signal) << "stuck";
    hang();
    return std::nullopt;
  }

  std::filesystem::path signal;
};

std::unique_ptr<sensors::DepthStream> open_hanging(const sensors::SourceOptions& options) {
  auto stream = std::make_unique<HangingStream>();
  stream->signal = options.path;
  return stream;
}

}  // namespace
}  // namespace leadline::test

const leadline::sensors::Backend* leadline_backend() {
  static constexpr leadline::sensors::Backend kBackend{nullptr, leadline::test::open_hanging, nullptr};
  return &kBackend;
}
