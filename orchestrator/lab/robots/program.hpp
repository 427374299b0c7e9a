#pragma once

#include <cstddef>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace leadline {

struct Program {
  std::vector<std::string> arguments;  ///< The program, looked up in PATH, and its arguments. No shell reads them.
  std::string folder;  ///< Its working directory, where a relative path to it also starts. Empty for ours.
  double time_limit_s = 600;
  double grace_s = 10;  ///< From SIGTERM to SIGKILL.
  std::size_t max_output_bytes = std::size_t{1} << 20;
};

struct ProgramResult {
  enum class End { kSucceeded, kFailed, kNotStarted, kTimedOut, kCancelled, kTooMuchOutput };

  End end = End::kNotStarted;
  std::string output;   ///< Its standard output, whatever the end.
  std::string problem;  ///< Unless it succeeded, such as `"./grasp.py" exited with status 2`.
};

/// Runs the program with `input` on its standard input, and blocks until it has ended. Its standard error is ours.
/// It gets a process group of its own, and nothing in that group outlives the call, even if this process is killed.
/// A stop request ends it as the time limit does.
ProgramResult run_program(const Program& program, std::string_view input, const std::stop_token& stop = {});

}  // namespace leadline
