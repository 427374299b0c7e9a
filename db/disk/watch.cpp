#include "db/disk/watch.hpp"

#include <algorithm>

namespace leadline::db {

FileWatch::FileWatch(const Hold& hold, const JournalContents& journal, std::int64_t mark_page)
    : hold_(hold), journal_(file_id(journal_of(hold.path()))), mark_page_(mark_page) {
  expect(mark_in_file(hold.file(), read_header(hold.file()), mark_page));
  for (const Mark& mark : journal.marks) expect(mark.latest);
}

FileWatch::Change FileWatch::look() {
  if (!hold_.in_place()) {
    // NFS gives a file that is deleted while open such a name until it is closed.
    const bool deleted = std::filesystem::hard_link_count(hold_.file().alias()) == 0 ||
                         whereabouts().filename().string().starts_with(".nfs");
    return deleted ? Change::kDeleted : Change::kMoved;
  }
  if (!bears_expected_mark()) return Change::kOverwritten;
  return journal_in_place() ? Change::kNone : Change::kJournalGone;
}

std::filesystem::path FileWatch::whereabouts() const { return std::filesystem::read_symlink(hold_.file().alias()); }

// `cp` writes into the file that it finds, so only what the file holds can tell.
bool FileWatch::bears_expected_mark() {
  const Header header = read_header(hold_.file());
  const auto found = std::ranges::find(marks_, mark_in_file(hold_.file(), header, mark_page_));
  if (!header.uses_journal || found == marks_.end()) return false;
  marks_.erase(marks_.begin(), found);
  return true;
}

}  // namespace leadline::db
