#pragma once

#include <cstddef>
#include <optional>

#include "orchestrator/formats/table/pool.hpp"
#include "orchestrator/formats/table/table.hpp"

namespace leadline {

/// Where a table keeps what is not a feature.
struct ItemColumns {
  std::optional<std::size_t> id;
  std::optional<std::size_t> label;
  std::optional<std::size_t> image;
  std::optional<std::size_t> group;
};

/// A column that the study names must be in its first table. A later one may lack it.
ItemColumns find_item_columns(const Table& table, const PoolOptions& options, bool is_first);

/// Decides what each column of a study's first table becomes.
PoolSchema infer_schema(const Table& table, const ItemColumns& item, const PoolOptions& options);

}  // namespace leadline
