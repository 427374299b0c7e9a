#pragma once

#include <string>
#include <utility>
#include <vector>

#include <sys/types.h>

namespace leadline {

/// Owns a file descriptor. A negative one is closed, and `poll` skips it.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  ~Descriptor() { close(); }

  int get() const { return fd_; }
  void close();

 private:
  int fd_;
};

/// Takes what a system call returned, and throws std::system_error where that is a failure.
Descriptor checked_descriptor(int fd, const char* call);

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

Pipe make_pipe();

/// A process group that ends with this object, or with this process however that dies.
///
/// A parent-death signal would reach the program but not its children. So a small guard process leads the group and
/// waits on a pipe that only we hold open. It also keeps the group's id from being reused while we may signal it.
class ProcessGroup {
 public:
  ProcessGroup();
  ~ProcessGroup();
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;

  /// Starts the one program, which inherits no other descriptor than standard error. Throws std::system_error.
  void start(const std::vector<std::string>& arguments, const std::string& folder, int input, int output);

  bool has_exited() const;

  void terminate() const;

  /// Kills whatever is left of the group, and returns the program's status as `waitpid` gives it.
  int finish();

 private:
  Pipe lifeline_;
  pid_t guard_ = 0;
  pid_t program_ = 0;
};

}  // namespace leadline
