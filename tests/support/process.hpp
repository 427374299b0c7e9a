#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "tests/support/files.hpp"

namespace leadline::test {

struct Finished {
  int status = 0;  ///< As a shell gives it: 128 + N after signal N.
  std::string out;
  std::string err;
};

/// A program running beside the test, killed on destruction. `arguments` start with its path, or its name in PATH.
class Process {
 public:
  explicit Process(const std::vector<std::string>& arguments, const std::string& input = "");
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t id() const { return id_; }
  void signal(int number) const;
  /// Its standard output so far.
  std::string out() const;
  Finished wait();

 private:
  TempFolder folder_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

/// The built `leadline` and these arguments.
std::vector<std::string> leadline(std::vector<std::string> arguments);

inline Finished run(const std::vector<std::string>& arguments, const std::string& input = "") {
  return Process(arguments, input).wait();
}

/// Waits for something that another thread or process is doing. Gives up only after a minute.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

}  // namespace leadline::test
