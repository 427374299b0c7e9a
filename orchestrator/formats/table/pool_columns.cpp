#include "orchestrator/formats/table/pool_columns.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "orchestrator/formats/table/spelling.hpp"

namespace leadline {
namespace {

constexpr std::size_t kMaxCategories = 64;
constexpr std::size_t kValuesThatSettleAColumn = 500;

/// What a column holds, gathered only for as long as more rows could change what it becomes.
class ColumnSurvey {
 public:
  bool is_settled() const {
    return values() >= kValuesThatSettleAColumn && (holds_numbers() || distinct_.size() > kMaxCategories);
  }

  void observe(const Rows& row, std::size_t column) {
    const std::optional<double> number = row.try_number(column);
    if (number && std::isnan(*number)) return;
    ++(number ? numbers_ : texts_);
    if (distinct_.size() <= kMaxCategories) distinct_.insert(fold_case(row.text(column)));
  }

  api::Column column(const std::string& name, bool named_as_feature) const {
    if (values() == 0 && !named_as_feature) return {name, api::ColumnRole::kIgnored, "empty"};
    // A slip among numbers is an error when the row is read, rather than a reason to call them all categories.
    if (holds_numbers()) return {name, api::ColumnRole::kNumber, "numbers"};
    if (distinct_.size() > kMaxCategories) {
      return {name, api::ColumnRole::kIgnored, fmt::format("text with more than {} values", kMaxCategories)};
    }
    if (distinct_.size() == values() && !named_as_feature) {
      return {name, api::ColumnRole::kIgnored, "text that never repeats"};
    }
    return {name,
            api::ColumnRole::kCategory,
            fmt::format("text, with a feature for each of its {} values", distinct_.size()),
            {distinct_.begin(), distinct_.end()}};
  }

 private:
  std::size_t values() const { return numbers_ + texts_; }
  bool holds_numbers() const { return numbers_ >= texts_; }

  std::size_t numbers_ = 0;
  std::size_t texts_ = 0;
  std::set<std::string> distinct_;
};

std::vector<ColumnSurvey> survey_columns(const Table& table, std::vector<std::size_t> open) {
  std::vector<ColumnSurvey> surveys(table.columns().size());
  for (Rows row = table.rows(); !open.empty() && row.next();) {
    for (const std::size_t column : open) surveys[column].observe(row, column);
    std::erase_if(open, [&](std::size_t column) { return surveys[column].is_settled(); });
  }
  return surveys;
}

std::optional<api::Column> item_column(const ItemColumns& item, std::size_t column, const std::string& name) {
  if (column == item.id) return api::Column{name, api::ColumnRole::kId, "names the item"};
  if (column == item.label) return api::Column{name, api::ColumnRole::kLabel, "known labels"};
  if (column == item.image) return api::Column{name, api::ColumnRole::kImage, "the item's picture"};
  if (column == item.group) return api::Column{name, api::ColumnRole::kObject, "the item's group"};
  return std::nullopt;
}

/// The columns of a name, or of a JSON list of that name.
std::vector<std::size_t> columns_named(const Table& table, const std::string& name) {
  std::vector<std::size_t> found;
  while (const std::optional<std::size_t> element = table.find(fmt::format("{}.{}", name, found.size()))) {
    found.push_back(*element);
  }
  if (found.empty() || table.find(name)) return {table.require(name)};
  return found;
}

std::vector<std::size_t> feature_candidates(const Table& table, const ItemColumns& item, const PoolOptions& options) {
  std::vector<std::size_t> candidates;
  for (const std::string& name : options.feature_columns) {
    for (const std::size_t column : columns_named(table, name)) candidates.push_back(column);
  }
  if (item.label && std::ranges::count(candidates, *item.label) > 0) {
    table.fail("the label column is among the study's features; take it out of `pool.columns.features`.");
  }
  for (std::size_t column = 0; options.feature_columns.empty() && column < table.columns().size(); ++column) {
    const std::string& name = table.columns()[column];
    if (!name.empty() && !item_column(item, column, name)) candidates.push_back(table.require(name));
  }
  return candidates;
}

}  // namespace

ItemColumns find_item_columns(const Table& table, const PoolOptions& options, bool is_first) {
  const auto find = [&](const std::string& given, std::string_view usual) -> std::optional<std::size_t> {
    if (given.empty()) return table.find(usual);
    if (is_first) return table.require(given);
    const std::optional<std::size_t> column = table.find(given);
    return column ? column : table.find(usual);
  };
  ItemColumns item{find(options.id_column, "id"), find(options.label_column, "label"),
                   find(options.image_column, "image"), find(options.object_column, "object")};
  if (!item.id) item.id = table.find("item");  // As Leadline exports it.
  return item;
}

PoolSchema infer_schema(const Table& table, const ItemColumns& item, const PoolOptions& options) {
  const std::vector<std::size_t> candidates = feature_candidates(table, item, options);
  const std::vector<ColumnSurvey> surveys = survey_columns(table, candidates);
  const bool are_named = !options.feature_columns.empty();

  // Features named by the study go last, in its order, which is then the order of a `predict` row.
  PoolSchema schema;
  const std::set<std::size_t> is_candidate(candidates.begin(), candidates.end());
  for (std::size_t column = 0; column < table.columns().size(); ++column) {
    const std::string& name = table.columns()[column];
    if (const std::optional<api::Column> special = item_column(item, column, name)) {
      schema.columns.push_back(*special);
    } else if (!is_candidate.contains(column)) {
      schema.columns.push_back(
          {name, api::ColumnRole::kIgnored, name.empty() ? "has no name" : "not among the study's features"});
    } else if (!are_named) {
      schema.columns.push_back(surveys[column].column(name, false));
    }
  }
  for (const std::size_t column : are_named ? candidates : std::vector<std::size_t>()) {
    const api::Column& feature = schema.columns.emplace_back(surveys[column].column(table.columns()[column], true));
    if (feature.role == api::ColumnRole::kIgnored) {
      table.fail(fmt::format("column {} is {}, which cannot be a feature.", quote_cell(feature.name), feature.why));
    }
  }
  if (schema.width() > kMaxTableColumns) {
    table.fail(fmt::format("its columns make more than {} features; name fewer in `pool.columns.features`.",
                           kMaxTableColumns));
  }
  return schema;
}

}  // namespace leadline
