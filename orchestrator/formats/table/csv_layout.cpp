#include "orchestrator/formats/table/csv_layout.hpp"

#include <algorithm>
#include <exception>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>

#include "orchestrator/formats/table/csv_splitter.hpp"
#include "orchestrator/formats/table/numbers.hpp"
#include "orchestrator/formats/table/records.hpp"
#include "orchestrator/formats/table/spelling.hpp"

namespace leadline {
namespace {

constexpr std::size_t kOpeningRows = 120;

struct OpeningRow {
  std::size_t line = 0;
  std::vector<std::string> cells;

  std::string_view operator[](std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
  }
  std::size_t filled() const { return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, "")); }
  std::size_t extent() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
  }
};

/// The first rows of a file, cut at one separator.
struct Opening {
  char separator = ',';
  std::vector<OpeningRow> rows;
  std::size_t agreement = 0;  // How many rows have the usual number of cells, if that is more than one.
  std::exception_ptr error;   // Only the right separator's error is the user's.
};

Opening cut_opening(std::string_view text, char separator, const std::string& source) {
  Opening opening{.separator = separator};
  CsvSplitter splitter(text, separator, source);
  std::vector<std::string_view> cells;
  try {
    for (std::size_t line = 0; opening.rows.size() < kOpeningRows && (line = splitter.next(cells)) != 0;) {
      opening.rows.push_back({line, {cells.begin(), cells.end()}});
    }
  } catch (const std::invalid_argument&) {
    opening.error = std::current_exception();
  }
  std::map<std::size_t, std::size_t> rows_by_width;
  for (const OpeningRow& row : opening.rows) {
    if (row.cells.size() > 1) opening.agreement = std::max(opening.agreement, ++rows_by_width[row.cells.size()]);
  }
  return opening;
}

Opening cut_at_best_separator(std::string_view text, const std::string& source) {
  // A tie goes against the comma, which also occurs in numbers and names.
  Opening best = cut_opening(text, ',', source);
  for (const char separator : {';', '\t'}) {
    Opening other = cut_opening(text, separator, source);
    if (other.agreement >= std::max<std::size_t>(best.agreement, 1)) best = std::move(other);
  }
  return best;
}

std::string_view without_brackets(std::string_view text) {
  const bool bracketed =
      (text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']'));
  return bracketed ? text.substr(1, text.size() - 2) : text;
}

bool is_unit(std::string_view cell) {
  return without_brackets(cell) != cell ||
         is_one_of(fold_case(cell), {"m", "cm", "mm", "s", "ms", "deg", "°", "rad", "px", "kg", "n", "nm", "%"});
}

/// pandas names columns 0, 1, 2…, and a spectrum's are wavelengths beside an id.
bool names_columns_by_number(const OpeningRow& row) {
  std::size_t next = 0;
  for (const std::string& cell : row.cells) {
    if (fold_case(cell) == "id") return true;
    if (spelled_number(cell) && cell != std::to_string(next++)) return false;
  }
  return next > 1;
}

/// Tells a header from titles, notes and data by how it differs from the rows further down.
class HeaderFinder {
 public:
  explicit HeaderFinder(const std::vector<OpeningRow>& rows) : rows_(rows) {
    std::vector<std::size_t> extents;
    std::vector<int> votes;
    for (std::size_t at = rows.size() / 2; at < rows.size(); ++at) {
      const OpeningRow& row = rows[at];
      extents.push_back(row.extent());
      votes.resize(std::max(votes.size(), row.cells.size()));
      for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (!is_missing(row[column])) votes[column] += spelled_number(row[column]) ? 2 : -1;
      }
    }
    std::ranges::sort(extents);
    extent_ = extents[extents.size() / 2];
    for (std::size_t column = 0; column < votes.size(); ++column) {
      if (votes[column] > 0) number_columns_.push_back(column);
    }
  }

  const std::vector<std::size_t>& number_columns() const { return number_columns_; }

  std::optional<std::size_t> header() const {
    std::optional<std::size_t> found;
    for (std::size_t at = 0; at < rows_.size(); ++at) {
      const OpeningRow& row = rows_[at];
      if (!found && (row.extent() < extent_ || is_title(row))) continue;
      if (names_in(row) == 0) {
        if (found) break;
        if (number_columns_.empty() || names_columns_by_number(row)) return at;
        return short_header_above(at);
      }
      if (!found || replaces(at, *found)) found = at;
    }
    return found;
  }

  bool is_row_of_units(const OpeningRow& row) const {
    return std::ranges::none_of(row.cells, [](const std::string& cell) { return spelled_number(cell).has_value(); }) &&
           std::ranges::any_of(number_columns_, [&](std::size_t column) { return is_unit(row[column]); });
  }

 private:
  bool is_title(const OpeningRow& row) const { return extent_ > 2 && row.filled() == 1; }

  /// How many of the columns of numbers hold text in this row.
  std::size_t names_in(const OpeningRow& row) const {
    return static_cast<std::size_t>(std::ranges::count_if(
        number_columns_, [&](std::size_t column) { return !is_missing(row[column]) && !spelled_number(row[column]); }));
  }

  /// Whether a later row is the header, and the earlier one a note or a row of group names.
  bool replaces(std::size_t later, std::size_t earlier) const {
    const OpeningRow& row = rows_[later];
    const OpeningRow& above = rows_[earlier];
    const auto is_number = [](const std::string& cell) { return spelled_number(cell).has_value(); };
    if (std::ranges::any_of(row.cells, is_number) || row.filled() < above.filled()) return false;
    if (later == earlier + 1 && row.line == above.line + 1 && is_row_of_units(row)) return false;
    // Numbers with a unit or a slip of the finger are data, and get an error of their own.
    if (std::ranges::any_of(number_columns_,
                            [&](std::size_t column) { return spelled_number(row[column].substr(0, 1)).has_value(); })) {
      return false;
    }
    return names_in(row) > 1 || row.filled() > above.filled() || row.line > rows_[later - 1].line + 1;
  }

  /// Reading on from a header with too few names gives the error that says so.
  std::optional<std::size_t> short_header_above(std::size_t data) const {
    if (data > 0 && names_in(rows_[data - 1]) > 0) return data - 1;
    return std::nullopt;
  }

  const std::vector<OpeningRow>& rows_;
  std::size_t extent_ = 0;
  std::vector<std::size_t> number_columns_;
};

std::string column_name(std::string_view written, std::string_view unit) {
  if (written.starts_with("Unnamed: ")) return {};          // pandas' name for a column that had none.
  if (written.starts_with("# ")) written.remove_prefix(2);  // NumPy writes its header as a comment.
  std::string name(trim_cell(written));
  const std::vector<std::string> words = name_words(name);
  const std::string unit_key = column_key(unit);
  if (words.empty() || unit_key.empty() || words.back() == unit_key) return name;
  return name + " (" + std::string(without_brackets(unit)) + ")";
}

}  // namespace

CsvLayout find_csv_layout(std::string_view text, const std::string& source) {
  const Opening opening = cut_at_best_separator(text, source);
  if (opening.error) std::rethrow_exception(opening.error);
  if (opening.rows.empty()) throw std::invalid_argument(source + " is empty.");

  const HeaderFinder finder(opening.rows);
  const std::optional<std::size_t> header = finder.header();
  if (!header) fail_at_line(source, opening.rows[0].line, "the table has no header; add a row that names each column.");

  const std::size_t below = *header + 1;
  const bool has_units = below < opening.rows.size() && finder.is_row_of_units(opening.rows[below]);
  CsvLayout layout{.separator = opening.separator,
                   .header = opening.rows[*header].cells,
                   .rows_before_body = has_units ? below + 1 : below};
  for (std::size_t column = 0; column < layout.header.size(); ++column) {
    layout.columns.push_back(column_name(layout.header[column], has_units ? opening.rows[below][column] : ""));
    layout.holds_numbers.push_back(std::ranges::binary_search(finder.number_columns(), column));
  }
  return layout;
}

}  // namespace leadline
