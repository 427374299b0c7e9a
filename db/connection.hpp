#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include <SQLiteCpp/SQLiteCpp.h>

#include "db/lab_file.hpp"

namespace leadline::db {

/// The one connection that writes a lab file, with the lock that keeps other processes from doing so.
class Connection {
 public:
  explicit Connection(const std::filesystem::path& path);

  /// Runs `work` alone on the connection, and then ends whatever statements it left open.
  void read(const std::function<void()>& work);
  /// Likewise, as one transaction.
  void write(const std::function<void()>& work);

  /// Prepared once, and known by the address of `sql`. Only for use inside `read` and `write`.
  SQLite::Statement& statement(const char* sql);

  std::int64_t last_row_id() const { return database_->getLastInsertRowid(); }
  const std::filesystem::path& path() const { return path_; }

 private:
  void hold();
  void open();

  std::filesystem::path path_;
  // Closing any descriptor of a file drops the process's POSIX locks on it, so this must outlive the database.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> holder_{nullptr, std::fclose};
  std::optional<SQLite::Database> database_;
  std::unordered_map<const char*, SQLite::Statement> statements_;
  std::mutex mutex_;
};

inline std::int64_t to_ms(Time time) { return time.time_since_epoch().count(); }
inline Time from_ms(const SQLite::Column& column) { return Time(std::chrono::milliseconds(column.getInt64())); }

}  // namespace leadline::db
