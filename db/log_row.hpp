#pragma once

#include <cstdint>
#include <string_view>

namespace SQLite {
class Statement;
}

// One row of a study's log, cell by cell. Which cells an event has is the orchestrator's business.
namespace leadline::db {

enum class LogColumn : int {};

/// Throws std::logic_error where the `log` table has no such column.
LogColumn log_column(std::string_view name);

/// Valid only during the call that it is passed to. A NULL reads as zero, or as empty text.
class RowReader {
 public:
  explicit RowReader(SQLite::Statement& row) : row_(row) {}

  bool has(LogColumn column) const;
  std::int64_t integer(LogColumn column) const;
  double real(LogColumn column) const;
  std::string_view text(LogColumn column) const;

 private:
  SQLite::Statement& row_;
};

/// A cell that is not set is NULL.
class RowWriter {
 public:
  explicit RowWriter(SQLite::Statement& insert) : insert_(insert) {}

  void set_integer(LogColumn column, std::int64_t value);
  void set_real(LogColumn column, double value);
  void set_text(LogColumn column, std::string_view value);

 private:
  SQLite::Statement& insert_;
};

}  // namespace leadline::db
