#include "orchestrator/lab/robots/program.hpp"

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

using ProgramEnd = ProgramResult::End;

/// A file in memory, so that a program that never reads its input can neither block us nor raise SIGPIPE.
Descriptor input_file(std::string_view bytes) {
  Descriptor file = checked_descriptor(memfd_create("request", MFD_CLOEXEC), "memfd_create");
  if (pwrite(file.get(), bytes.data(), bytes.size(), 0) != static_cast<ssize_t>(bytes.size())) {
    throw std::system_error(errno, std::generic_category(), "write");
  }
  return file;
}

class ProgramOutput {
 public:
  ProgramOutput(Descriptor pipe, std::size_t max_bytes) : pipe_(std::move(pipe)), max_bytes_(max_bytes) {}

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
std::optional<ProgramEnd> supervise(const Program& program, const ProcessGroup& group, ProgramOutput& output,
                                    const std::stop_token& stop) {
  constexpr int kPollMs = 10;
  const auto start = std::chrono::steady_clock::now();
  std::optional<ProgramEnd> cause;
  double deadline_s = program.time_limit_s;
  while (!group.has_exited()) {
    const double now_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (cause && now_s >= deadline_s) break;
    if (!cause && (stop.stop_requested() || output.overflowed() || now_s >= deadline_s)) {
      cause = stop.stop_requested() ? ProgramEnd::kCancelled
              : output.overflowed() ? ProgramEnd::kTooMuchOutput
                                    : ProgramEnd::kTimedOut;
      deadline_s = now_s + program.grace_s;
      group.terminate();
    }
    output.collect(kPollMs);
  }
  return cause;
}

std::string describe_end(const Program& program, ProgramEnd end, int status) {
  switch (end) {
    case ProgramEnd::kTimedOut:
      return fmt::format("ran past its time limit of {} s", program.time_limit_s);
    case ProgramEnd::kCancelled:
      return "was stopped";
    case ProgramEnd::kTooMuchOutput:
      return fmt::format("wrote more than {} bytes to standard output", program.max_output_bytes);
    default:
      return WIFSIGNALED(status) ? fmt::format("was ended by signal {}", WTERMSIG(status))
                                 : fmt::format("exited with status {}", WEXITSTATUS(status));
  }
}

}  // namespace

ProgramResult run_program(const Program& program, std::string_view input, const std::stop_token& stop) {
  const std::string name = fmt::format("\"{}\" ", program.arguments.empty() ? "" : program.arguments[0]);
  if (stop.stop_requested()) return {ProgramEnd::kNotStarted, "", name + "was stopped before it started"};

  Pipe pipe = make_pipe();
  ProcessGroup group;
  try {
    group.start(program.arguments, program.folder, input_file(input).get(), pipe.write_end.get());
  } catch (const std::system_error& error) {
    return {ProgramEnd::kNotStarted, "", name + "could not be started: " + error.code().message()};
  }
  pipe.write_end.close();

  ProgramOutput output(std::move(pipe.read_end), program.max_output_bytes);
  std::optional<ProgramEnd> cause = supervise(program, group, output, stop);
  const int status = group.finish();
  while (!output.overflowed() && output.collect(0)) {
  }
  if (!cause && output.overflowed()) cause = ProgramEnd::kTooMuchOutput;
  if (!cause && status == 0) return {ProgramEnd::kSucceeded, output.bytes(), ""};
  const ProgramEnd end = cause.value_or(ProgramEnd::kFailed);
  return {end, output.bytes(), name + describe_end(program, end, status)};
}

}  // namespace leadline
