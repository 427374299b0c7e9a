#include "orchestrator/formats/table/csv_writer.hpp"

#include <cmath>
#include <iterator>

#include <fmt/format.h>

#include "orchestrator/formats/table/csv_splitter.hpp"
#include "orchestrator/formats/table/spelling.hpp"

namespace leadline {

CsvWriter::CsvWriter(const std::vector<std::string>& columns) {
  for (const std::string& name : columns) text(name);
  end_row();
}

CsvWriter& CsvWriter::text(std::string_view value) {
  // Semicolons and tabs too, at which a spreadsheet in another locale would split the text.
  const bool quoted = value.find_first_of(",;\t\"\r\n") != std::string_view::npos || trim_cell(value) != value;
  if (quoted) bytes_ += '"';
  if (needs_formula_guard(value)) bytes_ += '\'';
  for (const char c : value) bytes_.append(c == '"' ? 2 : 1, c);
  bytes_ += quoted ? "\"," : ",";
  return *this;
}

CsvWriter& CsvWriter::number(double value) {
  if (!std::isnan(value)) fmt::format_to(std::back_inserter(bytes_), "{}", value);
  bytes_ += ',';
  return *this;
}

CsvWriter& CsvWriter::number(float value) {
  if (!std::isnan(value)) fmt::format_to(std::back_inserter(bytes_), "{}", value);
  bytes_ += ',';
  return *this;
}

CsvWriter& CsvWriter::integer(std::int64_t value) {
  bytes_ += std::to_string(value) + ',';
  return *this;
}

void CsvWriter::end_row() {
  if (bytes_.ends_with(',')) bytes_.pop_back();
  bytes_ += '\n';
}

}  // namespace leadline
