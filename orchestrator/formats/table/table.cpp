#include "orchestrator/formats/table/table.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>
#include <simdjson.h>

#include "orchestrator/formats/table/numbers.hpp"
#include "orchestrator/formats/table/records.hpp"
#include "orchestrator/formats/table/spelling.hpp"

namespace leadline {
namespace {

bool is_utf8_text(std::string_view bytes) {
  return simdjson::validate_utf8(bytes) && bytes.find('\0') == std::string_view::npos;
}

std::string_view checked_text(std::string_view bytes, const std::string& source) {
  if (bytes.size() > kMaxTableBytes) {
    throw std::invalid_argument(fmt::format("{} is larger than {} MB; split it.", source, kMaxTableBytes >> 20));
  }
  if (!is_utf8_text(bytes)) {
    std::size_t line = 1;
    for (; is_utf8_text(bytes.substr(0, bytes.find('\n'))); ++line) bytes.remove_prefix(bytes.find('\n') + 1);
    fail_at_line(source, line, "this is not UTF-8 text; save the table as \"CSV UTF-8\".");
  }
  constexpr std::string_view kByteOrderMark = "\ufeff";
  return bytes.starts_with(kByteOrderMark) ? bytes.substr(kByteOrderMark.size()) : bytes;
}

OpenedTable open_table(std::string_view text, const std::string& source) {
  const std::string_view start = text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (start.starts_with("[{") || start.starts_with("[[") || start.starts_with("[\n") || start.starts_with("[\r")) {
    throw std::invalid_argument(source + " is one JSON list; write it as JSON Lines, with one object on each line.");
  }
  // Also below a title, which is then refused rather than read as the header of a CSV file.
  const bool is_json = start.starts_with('{') || start.substr(0, start.find('"')).ends_with("\n{");
  return is_json ? open_json_lines(text, source) : open_csv(text, source);
}

std::size_t count_bytes(std::string_view text, char byte) {
  std::size_t count = 0;
  for (std::size_t at = text.find(byte); at != std::string_view::npos; at = text.find(byte, at + 1)) ++count;
  return count;
}

}  // namespace

void fail_at_line(std::string_view source, std::size_t line, std::string_view problem) {
  throw std::invalid_argument(fmt::format("{}, line {}: {}", source, line, problem));
}

void check_table_size(std::string_view source, std::size_t line, std::size_t rows, std::size_t columns) {
  if (rows <= kMaxTableRows && rows * columns <= kMaxTableCells) return;
  fail_at_line(source, line,
               fmt::format("a table may have at most {} rows and {} cells; split it.", kMaxTableRows, kMaxTableCells));
}

Table::Table(std::string_view bytes, std::string source) : source_(std::move(source)) {
  const std::string_view text = checked_text(bytes, source_);
  OpenedTable opened = open_table(text, source_);
  columns_ = std::move(opened.columns);
  body_ = std::move(opened.body);
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (!columns_[column].empty()) columns_by_key_.emplace(column_key(columns_[column]), column);
  }
  const std::size_t lines = count_bytes(text, '\n') + count_bytes(text, '\r') + 1;
  max_rows_ = std::min({lines, kMaxTableRows, kMaxTableCells / std::max<std::size_t>(columns_.size(), 1)});

  marks_ = std::make_unique<DecimalMarks>(columns_.size(), opened.separator);
  if (!opened.numbers_may_hold_commas) return;
  for (Rows row = rows(); row.next();) {
    for (std::size_t column = 0; column < columns_.size(); ++column) marks_->observe(column, row.text(column));
  }
}

Table::~Table() = default;

std::optional<std::size_t> Table::find(std::string_view name) const {
  std::vector<std::size_t> alike;
  std::vector<std::size_t> exact;
  for (auto [match, end] = columns_by_key_.equal_range(column_key(name)); match != end; ++match) {
    (columns_[match->second] == name ? exact : alike).push_back(match->second);
  }
  const std::vector<std::size_t>& found = exact.empty() ? alike : exact;
  if (found.size() > 1) {
    fail(fmt::format("columns {} and {} are both named {}; rename one.", found[0] + 1, found[1] + 1, quote_cell(name)));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::size_t Table::require(std::string_view name) const {
  const std::optional<std::size_t> column = find(name);
  if (!column) fail(fmt::format("there is no column {}; its columns are {}.", quote_cell(name), list_columns()));
  return *column;
}

std::string Table::list_columns() const { return quote_list(columns_); }

void Table::fail(std::string_view problem) const {
  throw std::invalid_argument(fmt::format("{}: {}", source_, problem));
}

Rows::Rows(const Table& table) : table_(table), records_(table.body_->clone()) {}

Rows::~Rows() = default;

bool Rows::next() {
  line_ = records_->next(cells_);
  if (line_ != 0) check_table_size(table_.source_, line_, ++count_, cells_.size());
  return line_ != 0;
}

std::optional<double> Rows::try_number(std::size_t column) const {
  const std::string_view cell = cells_[column];
  if (std::optional<double> value = table_.marks_->usual_number(column, cell)) return value;
  const std::optional<SpelledNumber> number = spelled_number(cell);
  if (!number) return is_missing(cell) ? std::optional(std::numeric_limits<double>::quiet_NaN()) : std::nullopt;
  const std::optional<double> value = table_.marks_->settle(column, *number);
  if (!value) {
    fail(column,
         fmt::format("{} could be {} or {}; save the table without thousands separators and with one decimal mark.",
                     quote_cell(cell), number->value, number->value_if_grouped));
  }
  return value;
}

double Rows::number(std::size_t column) const {
  const std::optional<double> value = try_number(column);
  if (!value)
    fail(column, quote_cell(text(column)) + " is not a number; write the number alone, with any unit in the header.");
  if (std::isnan(*value)) fail(column, "the number is missing; fill it in or delete the row.");
  return *value;
}

void Rows::fail(std::size_t column, std::string_view problem) const {
  throw std::invalid_argument(
      fmt::format("{}, line {}, column {}: {}", table_.source_, line_, quote_cell(table_.columns_[column]), problem));
}

}  // namespace leadline
