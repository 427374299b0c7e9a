#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace leadline {

/// Where the table stands in a CSV file, as told from its first rows.
struct CsvLayout {
  char separator = ',';
  std::vector<std::string> header;   ///< As written.
  std::vector<std::string> columns;  ///< With the unit from a row of units, where there is one.
  std::vector<bool> holds_numbers;
  std::size_t rows_before_body = 0;  ///< Not counting blank ones.
};

CsvLayout find_csv_layout(std::string_view text, const std::string& source);

}  // namespace leadline
