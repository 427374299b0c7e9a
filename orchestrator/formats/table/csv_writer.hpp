#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace leadline {

/// Builds CSV that spreadsheets, pandas and `Table` all read: `csv.text(id).number(x).end_row()`.
class CsvWriter {
 public:
  explicit CsvWriter(const std::vector<std::string>& columns);

  /// Text that a spreadsheet would run as a formula gets an apostrophe in front, which `Table` takes off again.
  CsvWriter& text(std::string_view value);

  /// The fewest digits that read back as the same number. NaN leaves the cell empty.
  CsvWriter& number(double value);
  CsvWriter& number(float value);
  CsvWriter& integer(std::int64_t value);
  void end_row();

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

}  // namespace leadline
