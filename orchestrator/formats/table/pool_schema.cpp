#include "orchestrator/formats/table/pool_schema.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "orchestrator/formats/table/spelling.hpp"
#include "orchestrator/formats/table/table.hpp"

namespace leadline {
namespace {

/// In the order of ColumnRole.
constexpr std::array<std::string_view, 7> kColumnRoleNames{"id",     "label",    "image",  "object",
                                                           "number", "category", "ignored"};

class RowEncoder {
 public:
  explicit RowEncoder(const PoolSchema& schema) : width_(schema.width()) {
    for (const PoolColumn& column : schema.columns) {
      if (column.width() > 0) inputs_.push_back(&column);
    }
  }

  std::vector<float> encode(const Json& rows) {
    if (rows.size() * width_ > kMaxTableCells) {
      throw std::invalid_argument(
          fmt::format("`features` may hold at most {} values; send fewer rows.", kMaxTableCells));
    }
    features_.reserve(rows.size() * width_);
    for (const Json& row : rows) {
      ++row_number_;
      if (row.is_object()) {
        for (const PoolColumn* column : inputs_) append(*column, member(row, column->name));
      } else if (row.is_array() && row.size() == inputs_.size()) {
        for (std::size_t at = 0; at < inputs_.size(); ++at) append(*inputs_[at], row[at]);
      } else if (row.is_array() && row.size() == width_) {
        for (std::size_t at = 0; at < width_; ++at) append_number(std::to_string(at + 1), row[at]);
      } else {
        fail(fmt::format("must be an object, or a list with a value for each of {} columns: {}", inputs_.size(),
                         input_names()));
      }
    }
    return std::move(features_);
  }

 private:
  const Json& member(const Json& row, const std::string& name) const {
    if (const auto exact = row.find(name); exact != row.end()) return *exact;
    const std::string key = column_key(name);
    for (auto field = row.begin(); field != row.end(); ++field) {
      if (column_key(field.key()) == key) return *field;
    }
    fail(fmt::format("lacks {}; give it, as null if it is missing", quote_cell(name)));
  }

  void append(const PoolColumn& column, const Json& value) {
    if (column.role == ColumnRole::kNumber) return append_number(column.name, value);
    if (value.is_structured()) fail(fmt::format("must have text for {}", quote_cell(column.name)));
    column.append_category(value.is_string() ? value.get<std::string>() : value.dump(), features_);
  }

  void append_number(const std::string& name, const Json& value) {
    if (value.is_null()) return features_.push_back(std::numeric_limits<float>::quiet_NaN());
    if (!value.is_number() || std::abs(value.get<double>()) > kLargestFeature) {
      fail(fmt::format("must have null or a number within ±{} for {}", kLargestFeature, quote_cell(name)));
    }
    features_.push_back(value.get<float>());
  }

  std::string input_names() const {
    std::vector<std::string> names(inputs_.size());
    std::ranges::transform(inputs_, names.begin(), &PoolColumn::name);
    return quote_list(names);
  }

  [[noreturn]] void fail(const std::string& problem) const {
    throw std::invalid_argument(fmt::format("Row {} of `features` {}.", row_number_, problem));
  }

  std::size_t width_;
  std::vector<const PoolColumn*> inputs_;
  std::vector<float> features_;
  std::size_t row_number_ = 0;
};

}  // namespace

void PoolColumn::append_category(std::string_view value, std::vector<float>& features) const {
  const std::string folded = fold_case(value);
  const bool missing = is_missing(folded);
  for (const std::string& category : categories) {
    features.push_back(missing ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(category == folded));
  }
}

std::size_t PoolSchema::width() const {
  std::size_t sum = 0;
  for (const PoolColumn& column : columns) sum += column.width();
  return sum;
}

std::vector<std::string> PoolSchema::feature_names() const {
  std::vector<std::string> names;
  for (const PoolColumn& column : columns) {
    if (column.role == ColumnRole::kNumber) names.push_back(column.name);
    for (const std::string& category : column.categories) names.push_back(column.name + "=" + category);
  }
  return names;
}

PoolSchema numeric_schema(const std::vector<std::string>& names) {
  PoolSchema schema;
  for (const std::string& name : names) schema.columns.push_back({name, ColumnRole::kNumber, "numbers"});
  return schema;
}

void to_json(Json& json, const PoolSchema& schema) {
  json = Json::array();
  for (const PoolColumn& column : schema.columns) {
    json.push_back({{"name", column.name},
                    {"role", kColumnRoleNames.at(static_cast<std::size_t>(column.role))},
                    {"why", column.why}});
    if (!column.categories.empty()) json.back()["categories"] = column.categories;
  }
}

void from_json(const Json& json, PoolSchema& schema) {
  schema.columns.clear();
  for (const Json& column : json) {
    const std::string role_name = column.at("role");
    const auto* const role = std::ranges::find(kColumnRoleNames, role_name);
    if (role == kColumnRoleNames.end()) throw std::invalid_argument(quote_cell(role_name) + " is no role of a column.");
    schema.columns.push_back({column.at("name"), static_cast<ColumnRole>(role - kColumnRoleNames.begin()),
                              column.at("why"), column.value("categories", std::vector<std::string>())});
  }
}

std::vector<float> encode_rows(const PoolSchema& schema, const Json& rows) {
  if (!rows.is_array()) throw std::invalid_argument("`features` must be a list of rows.");
  return RowEncoder(schema).encode(rows);
}

}  // namespace leadline
