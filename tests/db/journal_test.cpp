// A journal is replayed onto its own file, always, and onto no other.
#include <thread>

#include <SQLiteCpp/SQLiteCpp.h>
#include <sys/mman.h>

#include "db/disk/format.hpp"
#include "tests/db/placements.hpp"

namespace leadline::db {
namespace {

bool has_set_aside_journal(const test::TempFolder& folder) {
  return std::ranges::any_of(names_in(folder.path()),
                             [](const std::string& name) { return name.find("-wal.") != name.npos; });
}

/// Copies the file and its journal without SQLite's knowledge, as a crash would leave them.
void copy_with_journal(const fs::path& from, const fs::path& to) {
  copy_over(from, to);
  copy_over(journal_of(from), journal_of(to));
}

}  // namespace

TEST_CASE_METHOD(LabFolder, "A copy of any kind that is put over a crashed file never gets its journal") {
  const std::string kind = GENERATE("backup", "opened backup", "plain copy", "sqlite3 .backup", "another lab");
  const int commits_between = GENERATE(0, 1, 400);
  CAPTURE(kind, commits_between);
  add_placements(lab, 10);
  if (kind == "plain copy") {
    fs::copy_file(lab, copy);
    add_placements(lab, 1);
  }
  if (kind == "another lab") add_placements(copy, 10);
  if (kind == "sqlite3 .backup") {
    fs::remove(lab);
    LabFile file(lab);
    add_placements(file, 10);
    SQLite::Database(lab).backup(copy.c_str(), SQLite::Database::Save);
    add_placements(file, 1);
  }
  crash_after(lab, [&](LabFile& file) {
    if (kind == "backup" || kind == "opened backup") file.back_up(copy);
    add_placements(file, commits_between + 5);
  });
  if (kind == "opened backup") REQUIRE(placements_in(copy) == 10);

  const std::string left = test::read_file(journal);
  copy_over(copy, lab);
  add_placements(lab, 1);
  CHECK(placements_in(lab) == 11);
  CHECK((test::read_file(only_file(folder.path(), "lab.db-wal.")) == left));
  CHECK(SQLite::Database(lab).execAndGet("PRAGMA integrity_check").getString() == "ok");
}

TEST_CASE_METHOD(LabFolder, "A crashed file opens whole where it is, and moved or copied with its journal") {
  const int commits = GENERATE(1, 400);
  crash_after(lab, [&](LabFile& file) { add_placements(file, commits); });
  copy_with_journal(lab, copy);
  CHECK(placements_in(copy) == commits);

  copy_over(lab, folder / "bare.db");
  LabFile(folder / "bare.db").studies();  // Must not take the original's journal.
  if (GENERATE(false, true)) {
    fs::rename(journal, folder / "moved.db-wal");
    fs::rename(lab, folder / "moved.db");
    lab = folder / "moved.db";
  }
  CHECK(placements_in(lab) == commits);
  CHECK_FALSE(has_set_aside_journal(folder));
}

TEST_CASE_METHOD(LabFolder, "Kills at any moment, checkpoints among them, never part a file from its journal") {
  add_placements(lab, 1);
  void* const shared = mmap(nullptr, sizeof(std::int64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  auto& acknowledged = *static_cast<volatile std::int64_t*>(shared);
  for (int kill = 0; kill < 60; ++kill) {
    const pid_t child = start_process([&] {
      for (int opening = 0;; ++opening) {
        LabFile file(lab);
        for (int commit = 0; commit < opening; ++commit) {
          add_placements(file, 1, 30);
          file.set_cache(1, std::string(1 << 20, static_cast<char>(commit)));  // Four of these fill a journal.
          acknowledged = file.study("cam")->samples;
        }
      }
    });
    std::this_thread::sleep_for(std::chrono::microseconds(kill * 2500));
    kill_process(child);
    if (kill % 2 == 0) REQUIRE(placements_in(lab) >= +acknowledged);
    REQUIRE_FALSE(has_set_aside_journal(folder));
  }
  CHECK(+acknowledged > 0);
  munmap(shared, sizeof(std::int64_t));
}

TEST_CASE_METHOD(LabFolder, "A journal that another program's checkpoint left without a mark is still its file's") {
  crash_after(lab, [&](LabFile& file) {
    add_placements(file, 3);
    SQLite::Database(lab, SQLite::OPEN_READWRITE).exec("SELECT * FROM log; PRAGMA wal_checkpoint(TRUNCATE)");
    add_placements(file, 4);
  });
  REQUIRE(read_journal(journal).marks.empty());
  CHECK(placements_in(lab) == 7);
}

TEST_CASE_METHOD(LabFolder, "The first release's journal is its file's, however far a checkpoint had come") {
  const test::TempFolder finished;
  SQLite::Database(killed_release(finished), SQLite::OPEN_READWRITE).exec("SELECT * FROM log");
  const std::string before = test::read_file(test::source("tests/stored/lab-1-killed.db"));
  const std::string after = test::read_file(finished / "lab.db");
  for (std::size_t done = 0; done <= after.size(); done += 4096) {
    const test::TempFolder torn;
    killed_release(torn);
    torn.write("lab.db", after.substr(0, done) + before.substr(std::min(done, before.size())));
    CHECK(LabFile(torn / "lab.db").study("left")->samples == 3);
    CHECK_FALSE(has_set_aside_journal(torn));
  }
}

TEST_CASE_METHOD(LabFolder, "The first release's journal is not replayed onto a backup, a later state or another lab") {
  const std::string kind = GENERATE("backup", "opened backup", "later state", "another lab", "format 2");
  CAPTURE(kind);
  const test::TempFolder other;
  const fs::path source = killed_release(other);
  if (kind == "another lab") {
    fs::copy_file(test::source("tests/stored/lab-1.db"), copy);
  } else if (kind == "format 2") {
    add_placements(copy, 3);
  } else if (kind == "later state") {
    SQLite::Database(source, SQLite::OPEN_READWRITE)
        .exec(
            "INSERT INTO log (study_id, position, kind, at_ms) SELECT 6, max(position) + 1, 'paused', 1 FROM log "
            "WHERE study_id = 6");
    fs::copy_file(source, copy);
  } else {
    fs::remove(journal_of(source));
    SQLite::Database(source).exec("VACUUM INTO '" + copy.string() + "'");
    if (kind == "opened backup") SQLite::Database(copy, SQLite::OPEN_READWRITE).exec("PRAGMA journal_mode = WAL");
  }
  const auto rows_in = [](const fs::path& path) {
    return SQLite::Database(path).execAndGet("SELECT count(*) FROM log").getInt();
  };
  copy_over(copy, killed_release(folder));
  LabFile(lab).studies();
  CHECK(rows_in(lab) == rows_in(copy));
  CHECK(has_set_aside_journal(folder));
}

TEST_CASE_METHOD(LabFolder, "A crashed file that is cut short is refused, and keeps its journal") {
  add_placements(lab, 10);
  crash_after(lab, [](LabFile& file) { add_placements(file, 5); });
  fs::resize_file(lab, 8192);
  CHECK_THROWS_WITH(LabFile(lab), Contains("cut short"));
  CHECK(read_journal(journal).has_commits);
}

}  // namespace leadline::db
