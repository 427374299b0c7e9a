#include "db/disk/journal.hpp"

#include <algorithm>
#include <optional>

#include <spdlog/spdlog.h>

#include "db/disk/direct.hpp"
#include "db/disk/transfer.hpp"

namespace leadline::db {
namespace {

namespace fs = std::filesystem;

/// The file is in the state that the journal starts from, or has taken in part of the journal.
bool marks_match(const JournalContents& journal, const OpenFile& file) {
  const Header header = read_header(file);
  return header.uses_journal && std::ranges::any_of(journal.marks, [&](const Mark& mark) {
           const std::string found = mark_in_file(file, header, mark.page);
           return found == mark.previous || found == mark.latest;
         });
}

/// A journal without marks is judged by its effect: a file's own neither breaks it nor takes anything from it.
bool journal_harms(const OpenFile& file, const fs::path& path) {
  SQLite::Database alone = open_without_journal(file);
  if (!is_sound(alone)) return false;  // It was killed while taking the journal in.
  SQLite::Database both = open_with_journal(path);
  if (!is_sound(both)) return true;
  both.exec(fmt::format("ATTACH '{}' AS alone", direct_name(file)));
  return both.execAndGet(R"sql(
    SELECT EXISTS (SELECT id, name, created_ms FROM alone.studies EXCEPT SELECT id, name, created_ms FROM main.studies)
        OR EXISTS (SELECT study_id, position, at_ms FROM alone.log EXCEPT SELECT study_id, position, at_ms FROM main.log)
        OR EXISTS (SELECT digest FROM alone.tokens EXCEPT SELECT digest FROM main.tokens))sql")
             .getInt() != 0;
}

/// Named after the state that it starts from, so that its own file can find it.
fs::path set_aside_name(const fs::path& lab_file, std::string_view mark) {
  return fmt::format("{}.{}", journal_of(lab_file).string(), mark);
}

void set_aside(const JournalContents& journal, const fs::path& path) {
  const fs::path aside = unused_name(set_aside_name(path, journal.marks.empty() ? "old" : journal.marks[0].previous));
  fs::rename(journal_of(path), aside);
  spdlog::warn("The journal beside {} was another lab file's, so it was not used. It is kept as {}.", path.string(),
               aside.string());
}

/// Whether `place` is a journal of the held file that the file at `former`, which may be its original, does not need.
bool was_left_behind(const fs::path& place, const fs::path& former, const Hold& hold) {
  if (access(place.c_str(), R_OK) != 0 || !fs::is_regular_file(place)) return false;
  const JournalContents journal = read_journal(place);
  if (!marks_match(journal, hold.file())) return false;
  if (place != journal_of(former) || hold.file().is_at(former)) return true;
  const OpenFile original(former, O_RDONLY | O_NONBLOCK);
  return original ? !marks_match(journal, original) : errno == ENOENT;
}

/// The file's journal, if that stayed where the file was last held.
std::optional<fs::path> journal_left_behind(const Hold& hold) try {
  SQLite::Database alone = open_without_journal(hold.file());
  alone.exec("PRAGMA writable_schema = ON");  // Reads a file that is shorter than its header says.
  SQLite::Statement last(alone, "SELECT path, latest FROM journal_mark WHERE path != ?");
  last.bind(1, hold.path().string());
  if (!last.executeStep()) return std::nullopt;
  const fs::path former = last.getColumn(0).getString();
  for (const fs::path& place : {journal_of(former), set_aside_name(former, last.getColumn(1).getString())}) {
    if (was_left_behind(place, former, hold)) return place;
  }
  return std::nullopt;
} catch (const SQLite::Exception&) {
  return std::nullopt;  // It is of format 1, or else damaged, which opening it will tell.
}

}  // namespace

bool continues(const JournalContents& journal, const OpenFile& file, const fs::path& path) {
  if (!journal.has_commits || !read_header(file).uses_journal) return false;
  return journal.marks.empty() ? !journal_harms(file, path) : marks_match(journal, file);
}

JournalContents reunite_with_journal(const Hold& hold) {
  const fs::path& path = hold.path();
  JournalContents journal = read_journal(journal_of(path));
  if (continues(journal, hold.file(), path)) return journal;
  if (journal.has_commits) {
    check_length(hold.file(), path);
    set_aside(journal, path);
  }
  const bool uses_journal = read_header(hold.file()).uses_journal;
  const std::optional<fs::path> left = uses_journal ? journal_left_behind(hold) : std::nullopt;
  // A program that still reads the file of before must not share this one's index.
  if (journal.has_commits || !uses_journal || left) unlink(journal_index_of(path).c_str());
  if (!left) return {};
  link_or_copy(*left, journal_of(path));
  unlink(left->c_str());
  spdlog::warn("{} was moved without its journal, which has now been fetched from {}.", path.string(), left->string());
  return read_journal(journal_of(path));
}

}  // namespace leadline::db
