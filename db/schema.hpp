#pragma once

#include <span>

namespace SQLite {
class Database;
}

namespace leadline::db {

/// "LEAD" in ASCII.
inline constexpr int kApplicationId = 0x4c454144;

/// Script i takes a lab file from version i to i + 1. A released script is never edited.
std::span<const char* const> migrations();

/// Runs the scripts that the database lacks, all or none.
void migrate(SQLite::Database& database, std::span<const char* const> scripts);

}  // namespace leadline::db
