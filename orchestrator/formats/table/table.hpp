#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/api/limits.hpp"

namespace leadline {

inline constexpr std::size_t kMaxTableRows = 10'000'000;
inline constexpr std::size_t kMaxTableCells = 150'000'000;
inline constexpr std::size_t kMaxTableColumns = 16'384;
inline constexpr std::size_t kMaxCellBytes = std::size_t{64} << 10;

class DecimalMarks;
class Records;
class Table;

/// Walks a table from top to bottom, past blank rows: `for (Rows row = table.rows(); row.next();)`.
class Rows {
 public:
  explicit Rows(const Table& table);
  ~Rows();

  bool next();

  /// Where the row starts in the file, counted from 1.
  std::size_t line() const { return line_; }

  /// Valid until `next`.
  std::string_view text(std::size_t column) const { return cells_[column]; }

  /// A finite number. Throws for anything else.
  double number(std::size_t column) const;

  /// NaN for a missing value (an empty cell, NA, null and the like), and nothing for text.
  std::optional<double> try_number(std::size_t column) const;

  /// Throws std::invalid_argument: `pool.csv, line 7, column "x": PROBLEM`.
  [[noreturn]] void fail(std::size_t column, std::string_view problem) const;

 private:
  const Table& table_;
  std::unique_ptr<Records> records_;
  std::vector<std::string_view> cells_;
  std::size_t line_ = 0;
  std::size_t count_ = 0;
};

/// CSV as people save it, or JSON Lines; docs/tables.md has the rules. Rows are read on demand and never stored.
/// Bad input throws std::invalid_argument, naming the source, line and column.
class Table {
 public:
  /// `bytes` are UTF-8 and must outlive the table. `source` names them in messages.
  Table(std::string_view bytes, std::string source);
  ~Table();

  const std::string& source() const { return source_; }

  /// As the header spells them. A column with no name, such as a saved index, has an empty one.
  const std::vector<std::string>& columns() const { return columns_; }

  /// Ignores case and punctuation, unless a column has exactly this name. Throws when two columns have it.
  std::optional<std::size_t> find(std::string_view name) const;

  /// As `find`, but throws, listing the columns, when there is none.
  std::size_t require(std::string_view name) const;

  Rows rows() const { return Rows(*this); }

  /// No fewer than the rows, for reserving memory.
  std::size_t max_rows() const { return max_rows_; }

  /// The first few names, quoted, for a message.
  std::string list_columns() const;

  /// Throws std::invalid_argument: `pool.csv: PROBLEM`.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  friend class Rows;

  std::string source_;
  std::vector<std::string> columns_;
  std::multimap<std::string, std::size_t> columns_by_key_;
  std::size_t max_rows_ = 0;
  std::unique_ptr<Records> body_;  // Stands before the first row.
  std::unique_ptr<DecimalMarks> marks_;
};

}  // namespace leadline
