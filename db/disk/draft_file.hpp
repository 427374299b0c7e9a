#pragma once

#include <cstdio>
#include <string_view>

#include <sys/file.h>

#include "db/disk/open_file.hpp"

namespace leadline::db {

/// A file that takes its name only once it is whole and on disk. Until then it has none, so a kill leaves nothing.
/// FAT and NFS need a name: there it has a hidden one, which the next draft of the same file takes over.
/// Throws std::system_error.
class DraftFile {
 public:
  static constexpr std::string_view kEnding = ".draft";

  explicit DraftFile(const std::filesystem::path& path, mode_t mode = S_IRUSR | S_IWUSR)
      : path_(std::filesystem::absolute(path)), file_(path_.parent_path(), O_TMPFILE | O_RDWR, mode) {
    if (file_) return;
    check_errno(errno == EOPNOTSUPP);
    hidden_ = hidden_name("");
    while (!file_.is_at(hidden_)) {
      file_ = OpenFile(hidden_, O_CREAT | O_RDWR | O_NOFOLLOW, mode);
      check_errno(static_cast<bool>(file_));
      flock(file_.descriptor(), LOCK_EX);
    }
    check_errno(ftruncate(file_.descriptor(), 0) == 0);
  }
  ~DraftFile() {
    if (!hidden_.empty()) unlink(hidden_.c_str());
  }
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  const OpenFile& file() const { return file_; }

  void append(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = write(file_.descriptor(), bytes.data(), bytes.size());
      check_errno(written >= 0);
      bytes.remove_prefix(written);
    }
  }

  /// Replaces whatever has the name.
  void publish() {
    check_errno(fsync(file_.descriptor()) == 0);
    if (hidden_.empty()) {
      if (link_as(path_)) return;
      // A link cannot replace a file, and a rename needs a name to start from.
      hidden_ = hidden_name("." + std::to_string(gettid()));
      check_errno(link_as(hidden_));
    }
    check_errno(std::rename(hidden_.c_str(), path_.c_str()) == 0);
    hidden_.clear();
  }

 private:
  std::filesystem::path hidden_name(const std::string& suffix) const {
    constexpr std::size_t kLongestStem = 200;  // Of a name's 255 bytes.
    return (path_.parent_path() / ("." + path_.filename().string().substr(0, kLongestStem) + suffix)) += kEnding;
  }

  bool link_as(const std::filesystem::path& name) const {
    return linkat(AT_FDCWD, file_.alias().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  std::filesystem::path path_;
  OpenFile file_;
  std::filesystem::path hidden_;
};

}  // namespace leadline::db
