#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "orchestrator/formats/table/table.hpp"
#include "planner/matching/views.hpp"

namespace leadline {

/// Past this, finding the principal axes would take gigabytes.
inline constexpr std::size_t kMaxVectorWidth = 8192;

struct VectorColumns {
  std::string identity = "label";     ///< Empty for a table of queries.
  std::vector<std::string> features;  ///< Empty: every column of numbers but id, label, object, image and the identity.
};

/// A table of embedding vectors.
struct VectorTable {
  VectorColumns columns;
  planner::IdentityViews views;         ///< In a table of queries, every identity is 0.
  std::vector<std::string> identities;  ///< In the order in which they first appear.
  std::vector<std::string> ids;         ///< From `id`, else each row's line.
};

VectorTable read_vectors(const Table& table, VectorColumns columns);

}  // namespace leadline
