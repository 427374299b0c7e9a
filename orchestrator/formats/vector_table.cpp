#include "orchestrator/formats/vector_table.hpp"

#include <cmath>
#include <map>

#include <fmt/core.h>

#include "orchestrator/formats/table/pool_columns.hpp"
#include "orchestrator/formats/table/spelling.hpp"

namespace leadline {
namespace {

/// Leaves room to square and sum in floats.
constexpr double kLargestCoordinate = 1e15;

/// Spells out a JSON list, and finds the columns of numbers where none are named.
std::vector<std::string> vector_columns(const Table& table, const VectorColumns& columns) {
  const PoolOptions options{.feature_columns = columns.features};
  std::vector<std::string> names;
  for (const api::Column& column : infer_schema(table, find_item_columns(table, options, true), options).columns) {
    const bool is_identity = !columns.identity.empty() && table.find(columns.identity) == table.find(column.name);
    const bool named = !columns.features.empty() && column.role == api::ColumnRole::kCategory;
    if ((column.role == api::ColumnRole::kNumber || named) && !is_identity) names.push_back(column.name);
  }
  if (names.empty() || names.size() > kMaxVectorWidth) {
    table.fail(
        fmt::format("a vector needs 1 to {} columns of numbers, and there are {}.", kMaxVectorWidth, names.size()));
  }
  return names;
}

}  // namespace

VectorTable read_vectors(const Table& table, VectorColumns columns) {
  if (!table.rows().next()) table.fail("there are no rows under the header.");
  const std::optional<std::size_t> identity = columns.identity.empty() ? std::nullopt : table.find(columns.identity);
  if (!columns.identity.empty() && !identity) {
    table.fail(fmt::format("no column {} holds the identities; name one of {} with --identity.",
                           quote_cell(columns.identity), table.list_columns()));
  }
  columns.features = vector_columns(table, columns);
  std::vector<std::size_t> features;
  features.reserve(columns.features.size());
  for (const std::string& name : columns.features) features.push_back(table.require(name));
  const std::optional<std::size_t> id = table.find("id");

  VectorTable read{std::move(columns), {features.size()}};
  std::map<std::string, int> numbers;
  for (Rows row = table.rows(); row.next();) {
    for (const std::size_t column : features) {
      const double value = row.number(column);
      if (std::abs(value) > kLargestCoordinate) row.fail(column, "the number is beyond 1e15; correct it.");
      read.views.vectors.push_back(static_cast<float>(value));
    }
    read.ids.push_back(id && !trim_cell(row.text(*id)).empty() ? std::string(trim_cell(row.text(*id)))
                                                               : std::to_string(row.line()));
    const std::string_view name = identity ? trim_cell(row.text(*identity)) : "";
    if (identity && name.empty()) row.fail(*identity, "the identity is missing; fill it in, or remove the row.");
    const auto [place, fresh] = numbers.emplace(fold_case(name), read.identities.size());
    if (fresh) read.identities.emplace_back(name);
    read.views.identities.push_back(place->second);
  }
  return read;
}

}  // namespace leadline
