#include "orchestrator/cli/terminal.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include "orchestrator/cli/command.hpp"

namespace leadline::cli {
namespace {

constexpr int kInterruptPollMs = 20;
constexpr int kBarCells = 30;
constexpr std::chrono::milliseconds kBarFrame(100);
constexpr int kFramesBeforeBar = 4;

std::atomic<int> interrupt_count = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction action = {};
  action.sa_handler = [](int) { ++interrupt_count; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before = {};
    sigaction(number, nullptr, &before);
    if (number != SIGHUP || before.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);  // Respects nohup.
  }
}

int interrupts() { return interrupt_count; }

bool wait_seconds(double seconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (interrupts() == 0 && std::chrono::steady_clock::now() < end) poll(nullptr, 0, kInterruptPollMs);
  return interrupts() == 0;
}

void say(const std::string& line) { std::fprintf(stderr, "%s\n", printable(line).c_str()); }

std::optional<std::string> prompt(const std::string& question) {
  std::fputs(printable(question).c_str(), stderr);
  std::string line;
  while (!line.ends_with('\n')) {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    if (interrupts() == 0 && poll(&input, 1, kInterruptPollMs) <= 0) continue;
    char c = '\n';
    if (interrupts() > 0 || (read(STDIN_FILENO, &c, 1) <= 0 && line.empty())) {
      say("");
      return std::nullopt;
    }
    line += c;
  }
  if (isatty(STDIN_FILENO) == 0) say("");
  line.erase(line.find_last_not_of(" \t\r\n") + 1);
  return line.erase(0, line.find_first_not_of(" \t"));
}

Progress::Progress(std::string label, std::size_t total) : label_(printable(std::move(label))), total_(total) {
  if (isatty(STDERR_FILENO) != 0) drawer_ = std::jthread([this](const std::stop_token& stop) { draw(stop); });
}

void Progress::draw(const std::stop_token& stop) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any wake;
  int frame = 0;
  for (; !wake.wait_for(lock, stop, kBarFrame, [&] { return stop.stop_requested(); }); ++frame) {
    if (frame < kFramesBeforeBar) continue;
    std::string bar(kBarCells, ' ');
    if (total_ > 0) {
      std::fill_n(bar.begin(), kBarCells * std::min(done_.load(), total_) / total_, '=');
    } else {
      constexpr int kSweep = kBarCells - 3;
      bar.replace(std::abs(frame % (2 * kSweep) - kSweep), 3, "===");
    }
    std::fprintf(stderr, "\r%s [%s] %d s", label_.c_str(), bar.c_str(), frame / 10);
  }
  if (frame > kFramesBeforeBar) std::fputs("\r\033[K", stderr);
}

}  // namespace leadline::cli
