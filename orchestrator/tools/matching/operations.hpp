#pragma once

#include <cstdint>
#include <string>

#include "orchestrator/api/json.hpp"
#include "orchestrator/formats/matcher_file.hpp"

// What `leadline match` does. Each reply is what its command prints with --json.
namespace leadline {

/// Sets `trained`, and describes it.
Json train_on_table(const Table& table, const VectorColumns& columns, planner::MatchingMethod method,
                    std::uint64_t seed, MatcherFile& trained);

Json evaluate_on_table(const Table& table, const VectorColumns& columns, std::uint64_t seed);

/// The gallery's identities are in the column that `file` names.
Json query_tables(const MatcherFile& file, const Table& gallery, const Table& queries,
                  const planner::QueryOptions& options);

/// A row for each query of that reply.
std::string answers_csv(const Json& reply);

}  // namespace leadline
