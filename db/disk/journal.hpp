#pragma once

#include <filesystem>

#include "db/disk/format.hpp"
#include "db/disk/hold.hpp"

// Which journal belongs to which lab file. SQLite replays whatever it finds under the journal's name.
namespace leadline::db {

/// Whether `journal`, which lies beside the file at `path`, has commits that continue that file.
bool continues(const JournalContents& journal, const OpenFile& file, const std::filesystem::path& path);

/// Leaves beside a held file its own journal or none, and returns what that holds. Another file's is set aside. One
/// that stayed behind when the file was moved is fetched.
JournalContents reunite_with_journal(const Hold& hold);

}  // namespace leadline::db
