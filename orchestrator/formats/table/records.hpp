#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace leadline {

/// The rows of one file format, as text.
class Records {
 public:
  virtual ~Records() = default;

  /// Another reader at the same place.
  virtual std::unique_ptr<Records> clone() const = 0;

  /// Fills a cell for each column, valid until the next call, and returns the row's line. Returns 0 at the end.
  virtual std::size_t next(std::vector<std::string_view>& cells) = 0;
};

struct OpenedTable {
  std::vector<std::string> columns;
  std::unique_ptr<Records> body;
  char separator = ',';
  bool numbers_may_hold_commas = false;
};

OpenedTable open_csv(std::string_view text, const std::string& source);
OpenedTable open_json_lines(std::string_view text, const std::string& source);

/// Throws when `rows` rows of `columns` cells are past the limits.
void check_table_size(std::string_view source, std::size_t line, std::size_t rows, std::size_t columns);

/// Throws std::invalid_argument: `pool.csv, line 7: PROBLEM`.
[[noreturn]] void fail_at_line(std::string_view source, std::size_t line, std::string_view problem);

}  // namespace leadline
