#pragma once

#include <cstdint>

#include "db/connection.hpp"

// The `item_blocks` table. Only for use inside the connection's `read` and `write`.
namespace leadline::db {

void insert_items(Connection& connection, std::int64_t study, std::int64_t position, const Items& items);
Items select_items(Connection& connection, std::int64_t study, std::int64_t position);

}  // namespace leadline::db
