#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/disk/open_file.hpp"

// What is read from a lab file and its journal byte by byte, since SQLite replays a journal on merely opening a file.
// The layouts are those of sqlite.org/fileformat.html.
namespace leadline::db {

std::filesystem::path journal_of(const std::filesystem::path& lab_file);
/// SQLite's index of the journal, which it makes anew whenever no program has the file open.
std::filesystem::path journal_index_of(const std::filesystem::path& lab_file);

/// All zero for an empty file.
struct Header {
  std::int64_t page_size = 0;
  std::int64_t pages = 0;
  bool uses_journal = false;  ///< It is in WAL mode, as a backup is not.
  std::uint32_t version = 0;
  std::uint32_t application = 0;
};

Header read_header(const OpenFile& file);

/// These throw Unusable.
void check_version(const std::filesystem::path& path, std::uint32_t version);
void check_is_lab_file(const OpenFile& file, const std::filesystem::path& path);
/// Only a file that needs its journal may fail this: SQLite would read a partial last page as if it ended in zeros.
void check_length(const OpenFile& file, const std::filesystem::path& path);

/// SQLite's journal does not say which file it continues, so we make it. The one row of `journal_mark` gets a new
/// random `latest` just before the journal is moved into the file, and again with the first commit afterwards. So each
/// journal names the state that it starts from, and a file that is not in that state or a later one is not its own.
struct Mark {
  static constexpr std::string_view kLabel = "Leadline's mark";
  static constexpr std::string_view kNone = "0000000000000000";

  std::int64_t page = 0;
  std::string previous;
  std::string latest;
};

/// The `latest` that the file itself has on this page, or kNone.
std::string mark_in_file(const OpenFile& file, const Header& header, std::int64_t page);

struct JournalContents {
  bool has_commits = false;
  /// In order. Empty unless they lead back to a marked file, which those of format 1 do not.
  std::vector<Mark> marks;
};

/// Nothing where there is no such file.
JournalContents read_journal(const std::filesystem::path& path);

}  // namespace leadline::db
