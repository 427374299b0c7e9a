#pragma once

#include <filesystem>
#include <string>

#include <SQLiteCpp/SQLiteCpp.h>

#include "db/disk/open_file.hpp"

// SQLite without its locks and side files, for files that nobody else is writing. None of this needs room on a disk.
namespace leadline::db {

/// A name under which a connection with OPEN_URI reads or writes this very file, and sees no journal.
std::string direct_name(const OpenFile& file);

/// Read-only, and blind to the file's journal.
SQLite::Database open_without_journal(const OpenFile& file);

/// Read-only, with the journal laid over the file. Closing it drops the locks of this process's other connections.
SQLite::Database open_with_journal(const std::filesystem::path& path);

/// Whether the tables and indexes are whole and agree, and no log has a gap.
bool is_sound(SQLite::Database& database);

}  // namespace leadline::db
