#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/api/json.hpp"

namespace leadline {

/// Features are floats, with room left to sum them.
inline constexpr double kLargestFeature = 1e30;

enum class ColumnRole { kId, kLabel, kImage, kGroup, kNumber, kCategory, kIgnored };

struct PoolColumn {
  std::string name;
  ColumnRole role = ColumnRole::kIgnored;
  std::string why;                      ///< For the user, such as "text with 3 values, one feature for each".
  std::vector<std::string> categories;  ///< Of a kCategory column, in lower case and sorted.

  /// How many features it becomes.
  std::size_t width() const { return role == ColumnRole::kNumber ? 1 : categories.size(); }

  /// Adds a category's features: NaN for a missing value, and all zero for one that the first table lacked.
  void append_category(std::string_view value, std::vector<float>& features) const;
};

/// What each column of a study's first table became. Later tables and `predict` rows are read by it.
struct PoolSchema {
  std::vector<PoolColumn> columns;

  /// Features in a row: one for a number, and one for each category.
  std::size_t width() const;

  /// `width()` names, a category's as "material=steel".
  std::vector<std::string> feature_names() const;
};

/// The schema of features that are all numbers, such as declared grasp parameters.
PoolSchema numeric_schema(const std::vector<std::string>& names);

/// A list of `{name, role, why, categories}`. Roles: id, label, image, object, number, category, ignored.
void to_json(Json& json, const PoolSchema& schema);
void from_json(const Json& json, PoolSchema& schema);

/// Row-major features from a JSON list of rows. A row is an object by column name, or a list with a value for each
/// number and category column in order, or a list of `width()` numbers. null is a missing value.
std::vector<float> encode_rows(const PoolSchema& schema, const Json& rows);

}  // namespace leadline
