#pragma once

#include <filesystem>

#include "db/disk/open_file.hpp"

namespace leadline::db {

/// The right to write a lab file, which one process has at a time. It covers the file under any name, and also its
/// name, so that a file that is put in its place cannot share the holder's journal.
class Hold {
 public:
  /// Makes an empty file where there is none. Throws Held, Unusable or DiskFull.
  explicit Hold(const std::filesystem::path& path);

  /// Without links, as SQLite names the journal.
  const std::filesystem::path& path() const { return path_; }
  /// Closing any descriptor of a file drops SQLite's locks on it, so no other is ever opened.
  const OpenFile& file() const { return file_; }
  bool in_place() const { return file_id(path_) == id_; }
  bool on_network() const { return on_network_; }

 private:
  /// The empty file LAB-lock, which is removed with its lock.
  struct NameLock {
    NameLock() = default;
    NameLock(const NameLock&) = delete;
    NameLock& operator=(const NameLock&) = delete;
    ~NameLock() {
      if (file.is_at(path)) unlink(path.c_str());
    }

    std::filesystem::path path;
    OpenFile file;
  };

  void lock_name();
  void lock_file();
  void check_locked(int result) const;

  std::filesystem::path path_;
  NameLock name_;
  OpenFile file_;
  std::optional<FileId> id_;
  bool on_network_ = false;
};

/// Lets a file be read in peace until it is closed. Returns false where a process holds it.
bool keep_holders_out(const OpenFile& file);

}  // namespace leadline::db
