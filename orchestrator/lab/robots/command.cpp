#include "orchestrator/lab/robots/command.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <optional>
#include <system_error>

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "orchestrator/lab/robots/process_group.hpp"

namespace leadline {
namespace {

using CommandEnd = CommandResult::End;

/// A file in memory, so that a program that never reads its input can neither block us nor raise SIGPIPE.
Descriptor input_file(std::string_view bytes) {
  Descriptor file = checked_descriptor(memfd_create("request", MFD_CLOEXEC), "memfd_create");
  if (pwrite(file.get(), bytes.data(), bytes.size(), 0) != static_cast<ssize_t>(bytes.size())) {
    throw std::system_error(errno, std::generic_category(), "write");
  }
  return file;
}

class CommandOutput {
 public:
  CommandOutput(Descriptor pipe, std::size_t max_bytes) : pipe_(std::move(pipe)), max_bytes_(max_bytes) {}

  /// Waits briefly for output, and returns whether there was some.
  bool collect(int wait_ms) {
    pollfd readable{.fd = pipe_.get(), .events = POLLIN};
    // The output closes a moment before the program exits.
    if (poll(&readable, 1, pipe_.get() < 0 ? std::min(wait_ms, 1) : wait_ms) <= 0) return false;
    std::array<char, 1 << 16> buffer;
    const ssize_t count = read(pipe_.get(), buffer.data(), buffer.size());
    if (count == 0) pipe_.close();
    if (count > 0 && !overflowed()) bytes_.append(buffer.data(), static_cast<std::size_t>(count));
    return count > 0;
  }

  bool overflowed() const { return bytes_.size() > max_bytes_; }
  std::string bytes() const { return bytes_.substr(0, max_bytes_); }

 private:
  Descriptor pipe_;
  std::size_t max_bytes_;
  std::string bytes_;
};

/// Waits for the program to exit, or for its grace to run out. Returns why we ended it, if we did.
std::optional<CommandEnd> supervise(const Command& command, const ProcessGroup& group, CommandOutput& output,
                                    const std::stop_token& stop) {
  constexpr int kPollMs = 10;
  const auto start = std::chrono::steady_clock::now();
  std::optional<CommandEnd> cause;
  double deadline_s = command.time_limit_s;
  while (!group.has_exited()) {
    const double now_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (cause && now_s >= deadline_s) break;
    if (!cause && (stop.stop_requested() || output.overflowed() || now_s >= deadline_s)) {
      cause = stop.stop_requested() ? CommandEnd::kCancelled
              : output.overflowed() ? CommandEnd::kTooMuchOutput
                                    : CommandEnd::kTimedOut;
      deadline_s = now_s + command.grace_s;
      group.terminate();
    }
    output.collect(kPollMs);
  }
  return cause;
}

std::string describe_end(const Command& command, CommandEnd end, int status) {
  switch (end) {
    case CommandEnd::kTimedOut:
      return fmt::format("ran past its time limit of {} s", command.time_limit_s);
    case CommandEnd::kCancelled:
      return "was stopped";
    case CommandEnd::kTooMuchOutput:
      return fmt::format("wrote more than {} bytes to standard output", command.max_output_bytes);
    default:
      return WIFSIGNALED(status) ? fmt::format("was ended by signal {}", WTERMSIG(status))
                                 : fmt::format("exited with status {}", WEXITSTATUS(status));
  }
}

}  // namespace

CommandResult run_command(const Command& command, std::string_view input, const std::stop_token& stop) {
  const std::string program = fmt::format("\"{}\" ", command.arguments.empty() ? "" : command.arguments[0]);
  if (stop.stop_requested()) return {CommandEnd::kNotStarted, "", program + "was stopped before it started"};

  Pipe pipe = make_pipe();
  ProcessGroup group;
  try {
    group.start(command.arguments, command.folder, input_file(input).get(), pipe.write_end.get());
  } catch (const std::system_error& error) {
    return {CommandEnd::kNotStarted, "", program + "could not be started: " + error.code().message()};
  }
  pipe.write_end.close();

  CommandOutput output(std::move(pipe.read_end), command.max_output_bytes);
  std::optional<CommandEnd> cause = supervise(command, group, output, stop);
  const int status = group.finish();
  while (!output.overflowed() && output.collect(0)) {
  }
  if (!cause && output.overflowed()) cause = CommandEnd::kTooMuchOutput;
  if (!cause && status == 0) return {CommandEnd::kSucceeded, output.bytes(), ""};
  const CommandEnd end = cause.value_or(CommandEnd::kFailed);
  return {end, output.bytes(), program + describe_end(command, end, status)};
}

}  // namespace leadline
