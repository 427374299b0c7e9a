#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <string>
#include <thread>

// Talking to the person at the terminal. All of it goes to standard error.
namespace leadline::cli {

/// From now on SIGINT, SIGTERM and SIGHUP are counted, and no longer end the process.
void catch_interrupts();
int interrupts();

/// Returns false as soon as there has been an interrupt.
bool wait_seconds(double seconds);

void say(const std::string& line);

/// One line of standard input, trimmed. Nothing at its end, or after an interrupt.
std::optional<std::string> prompt(const std::string& question);

/// A bar that appears if the work takes long and standard error is a terminal, and goes when destroyed.
class Progress {
 public:
  /// With no `total`, the bar sweeps to and fro.
  explicit Progress(std::string label, std::size_t total = 0);

  /// From any thread.
  void advance(std::size_t steps = 1) { done_ += steps; }

 private:
  void draw(const std::stop_token& stop) const;

  std::string label_;
  std::size_t total_;
  std::atomic<std::size_t> done_ = 0;
  std::jthread drawer_;
};

}  // namespace leadline::cli
