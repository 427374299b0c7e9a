#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string_view>

namespace SQLite {
class Database;
}

// Copies of a lab file. Each is one file, readable by its owner alone, that appears whole or not at all.
namespace leadline::db {

/// Writes one moment of `source`, which was opened with OPEN_URI, replacing any file at `destination`.
/// `before_naming` runs once the copy is written.
void write_copy(
    SQLite::Database& source, const std::filesystem::path& destination,
    const std::function<void()>& before_naming = [] {});

/// The folder LAB.backups, of the copies that Leadline makes by itself.
class BackupFolder {
 public:
  explicit BackupFolder(std::filesystem::path lab_file);

  std::filesystem::path daily(std::chrono::sys_days day) const;
  /// An unused name, such as replaced-2027-01-02T081500Z.db.
  std::filesystem::path name_for(std::string_view occasion) const;

  void create() const;
  /// Throws unless a copy would leave the lab file room to grow.
  void check_room() const;
  /// Deletes all but the newest few that were made for this occasion, and never `latest`, whatever the clock says.
  void prune(std::string_view occasion, std::size_t kept, const std::filesystem::path& latest) const;

 private:
  std::filesystem::path lab_file_;
  std::filesystem::path folder_;
};

}  // namespace leadline::db
