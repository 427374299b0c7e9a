#pragma once

#include <deque>
#include <optional>
#include <string>

#include "db/disk/format.hpp"
#include "db/disk/hold.hpp"

namespace leadline::db {

/// Notices when a held file is no longer the one that its name leads to. SQLite would go on writing regardless.
class FileWatch {
 public:
  enum class Change { kNone, kMoved, kDeleted, kOverwritten, kJournalGone };

  /// The file has been opened with this journal, and has its mark on `mark_page`.
  FileWatch(const Hold& hold, const JournalContents& journal, std::int64_t mark_page);

  /// The file may come to bear this mark.
  void expect(std::string mark) { marks_.push_back(std::move(mark)); }

  /// Takes microseconds.
  Change look();
  bool journal_in_place() const { return file_id(journal_of(hold_.path())) == journal_; }
  /// Where the file is now, unless it was deleted.
  std::filesystem::path whereabouts() const;

 private:
  bool bears_expected_mark();

  const Hold& hold_;
  std::optional<FileId> journal_;
  std::int64_t mark_page_;
  std::deque<std::string> marks_;  ///< From the one that the file was last seen with.
};

}  // namespace leadline::db
