#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <unordered_map>

#include <SQLiteCpp/SQLiteCpp.h>

#include "db/disk/hold.hpp"
#include "db/disk/watch.hpp"
#include "db/lab_file.hpp"

namespace leadline::db {

/// The one connection that writes a lab file. Where a full disk keeps it from opening so, it reads until there is room.
class Connection {
 public:
  explicit Connection(const std::filesystem::path& path);
  ~Connection();

  /// Runs `work` alone on the connection, and then ends whatever statements it left open.
  void read(const std::function<void()>& work);
  /// Likewise, as one transaction.
  void write(const std::function<void()>& work);

  /// Prepared once, and known by the address of `sql`. Only for use inside `read` and `write`.
  SQLite::Statement& statement(const char* sql);
  std::int64_t last_row_id() const { return database_->getLastInsertRowid(); }

  /// As LabFile's.
  void keep_watch();
  void copy_to(const std::filesystem::path& destination);

  /// Empty for a lab in memory.
  std::filesystem::path path() const { return hold_ ? hold_->path() : std::filesystem::path(); }

 private:
  void open();
  void open_to_write(const JournalContents& journal);
  void open_to_read(const JournalContents& journal);
  void close();

  void commit(const std::function<void()>& work, bool marks);
  void write_mark(bool leads_back);
  /// Moves the journal into the file. Returns false where readers or a full disk kept some of it back.
  bool checkpoint(int mode);
  /// Throws Displaced, once it has saved what it can.
  void check_in_place();
  std::string rescue(FileWatch::Change change);

  std::optional<Hold> hold_;        ///< Must outlive the database.
  std::optional<FileWatch> watch_;  ///< While a file is open to write.
  std::optional<SQLite::Database> database_;
  std::unordered_map<const char*, SQLite::Statement> statements_;
  std::mutex mutex_;

  int journal_pages_ = 0;  ///< Zero from a checkpoint to the next commit.
  bool last_commit_marked_ = false;
  std::chrono::steady_clock::time_point last_commit_at_;
  std::string displacement_;  ///< What became of the file, once something has.
};

inline std::int64_t to_ms(Time time) { return time.time_since_epoch().count(); }
inline Time from_ms(const SQLite::Column& column) { return Time(std::chrono::milliseconds(column.getInt64())); }

}  // namespace leadline::db
