#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// All inline, as is draft_file.hpp, so that programs without SQLite can use them.
namespace leadline::db {

/// Tells one file from another, whatever their names.
using FileId = std::tuple<std::uint32_t, std::uint32_t, std::uint64_t>;

/// Of the file at `path`, or with an empty path of the file open as `descriptor`.
inline std::optional<FileId> file_id(const std::filesystem::path& path, int descriptor = AT_FDCWD) {
  // Asking for a file's times, as `stat` does, makes newer kernels record its next write with a slower sync.
  struct statx status{};
  if (statx(descriptor, path.c_str(), AT_EMPTY_PATH, STATX_INO, &status) != 0) return std::nullopt;
  return FileId(status.stx_dev_major, status.stx_dev_minor, status.stx_ino);
}

/// Throws std::system_error from `errno`.
inline void check_errno(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

/// Owns a descriptor. False, with `errno` set, where the file could not be opened.
class OpenFile {
 public:
  OpenFile() = default;
  OpenFile(const std::filesystem::path& path, int flags, mode_t mode = S_IRUSR | S_IWUSR)
      : descriptor_(open(path.c_str(), flags | O_CLOEXEC, mode)) {}
  OpenFile(OpenFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  OpenFile& operator=(OpenFile&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~OpenFile() {
    if (*this) close(descriptor_);
  }

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  std::int64_t size() const { return lseek(descriptor_, 0, SEEK_END); }

  /// A path that reaches the file even when it has no name.
  std::filesystem::path alias() const { return "/proc/self/fd/" + std::to_string(descriptor_); }
  bool is_at(const std::filesystem::path& path) const { return *this && file_id(path) == file_id({}, descriptor_); }

  /// Fewer than `count` bytes where the file ends. Throws std::system_error.
  std::string read(std::int64_t offset, std::size_t count) const {
    std::string bytes(count, '\0');
    const ssize_t found = pread(descriptor_, bytes.data(), count, offset);
    check_errno(found >= 0);
    bytes.resize(found);
    return bytes;
  }

 private:
  int descriptor_ = -1;
};

}  // namespace leadline::db
