#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include "db/lab_file.hpp"

/// Conversions between the typed records and their rows.
namespace leadline::db {

/// Binds the `log` table's columns from `kind` on, as parameters 3 and up. `entry` must outlive the execution.
void bind_entry(SQLite::Statement& insert, const Entry& entry);
/// From `SELECT * FROM log`.
Entry read_entry(SQLite::Statement& row);

/// From `SELECT * FROM studies`.
StudyRow read_study(SQLite::Statement& row);

/// Binds `count` items from `first` on as parameters 3 and up of `item_blocks`. `items` must outlive the execution.
void bind_item_block(SQLite::Statement& insert, const Items& items, std::size_t first, std::size_t count);
/// Appends a row of `SELECT * FROM item_blocks`.
void read_item_block(SQLite::Statement& row, Items& items);

}  // namespace leadline::db
