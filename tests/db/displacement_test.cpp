// A lab file that is moved, deleted or replaced while it is held.
#include <thread>

#include <SQLiteCpp/SQLiteCpp.h>

#include "tests/db/placements.hpp"

namespace leadline::db {

TEST_CASE_METHOD(LabFolder, "A renamed file takes no more, and is whole by itself") {
  const std::string noticed_by = GENERATE("a write", "the watch", "closing");
  {
    LabFile file(lab);
    add_placements(file, 7);
    fs::rename(lab, copy);
    CHECK_THROWS_AS(LabFile(copy), Held);
    CHECK_THROWS_AS(LabFile(lab), Held);
    const auto says_where = Contains("Nothing is lost; start Leadline again on " + copy.string());
    if (noticed_by == "a write") CHECK_THROWS_WITH(add_placements(file, 1), says_where);
    if (noticed_by == "the watch") CHECK_THROWS_WITH(file.keep_watch(), says_where);
  }
  CHECK(names_in(folder.path()) == std::set<std::string>{"copy.db"});
  CHECK(placements_in(copy) == 7);
}

TEST_CASE_METHOD(LabFolder, "A write during which the file goes is not acknowledged, nor any after it") {
  LabFile file(lab);
  add_placements(file, 1);
  Commit commit = placements(1);
  commit.write = [&, write = commit.write](std::int64_t index, RowWriter& row) {
    write(index, row);
    fs::rename(lab, copy);
  };
  CHECK_THROWS_AS(file.append(1, commit), Displaced);
  fs::rename(copy, lab);
  CHECK_THROWS_AS(file.append(1, placements(2)), Displaced);
}

TEST_CASE_METHOD(LabFolder, "A file whose folder is moved is whole there") {
  fs::create_directory(folder / "here");
  {
    LabFile file(folder / "here/lab.db");
    add_placements(file, 7);
    fs::rename(folder / "here", folder / "there");
    CHECK_THROWS_WITH(add_placements(file, 1), Contains("there/lab.db"));
  }
  fs::copy_file(folder / "there/lab.db", copy);
  CHECK(placements_in(copy) == 7);
}

TEST_CASE_METHOD(LabFolder, "What a deleted or replaced file held is saved, and its successor is left alone") {
  add_placements(copy, 2);
  const bool replaced = GENERATE(false, true);
  {
    LabFile file(lab);
    add_placements(file, 7);
    replaced ? fs::rename(copy, lab) : static_cast<void>(fs::remove(lab));
    CHECK_THROWS_WITH(add_placements(file, 1), Contains("deleted or replaced") && Contains("rescued-"));
  }
  CHECK(placements_in(only_file(backups, "rescued-")) == 7);
  add_placements(lab, 1);
  CHECK(placements_in(lab) == (replaced ? 3 : 1));
}

TEST_CASE_METHOD(LabFolder, "A file that is moved to another disk, which copies and deletes it, finds its journal") {
  {
    LabFile file(lab);
    add_placements(file, 7);
    fs::copy_file(lab, copy);
    fs::remove(lab);
    CHECK_THROWS_AS(file.keep_watch(), Displaced);
  }
  CHECK(placements_in(copy) == 7);
}

TEST_CASE_METHOD(LabFolder, "A copy that is written over a held file stays as it is") {
  add_placements(lab, 2);
  if (GENERATE(true, false)) {
    LabFile(lab).back_up(copy);
  } else {
    fs::copy_file(lab, copy);
  }
  add_placements(lab, 1);
  {
    LabFile file(lab);
    add_placements(file, GENERATE(0, 7));
    copy_over(copy, lab);
    CHECK_THROWS_WITH(add_placements(file, 1), Contains("overwritten"));
  }
  CHECK(test::read_file(lab) == test::read_file(copy));
  CHECK(placements_in(lab) == 2);
}

TEST_CASE_METHOD(LabFolder, "Deleting the journal of a held file loses nothing") {
  crash_after(lab, [&](LabFile& file) {
    add_placements(file, 7);
    fs::remove(journal);
    try {
      add_placements(file, 1);
    } catch (const Displaced&) {
      return;
    }
    throw std::logic_error("A write was acknowledged into a journal that had gone.");
  });
  CHECK(placements_in(lab) == 7);
}

TEST_CASE_METHOD(LabFolder, "A file that is renamed just before a kill finds the journal that it left") {
  const test::TempFolder elsewhere;
  crash_after(lab, [&](LabFile& file) {
    add_placements(file, 7);
    fs::rename(lab, elsewhere / "moved.db");
  });
  if (const bool name_is_reused = GENERATE(false, true); name_is_reused) {
    crash_after(lab, [](LabFile& file) { add_placements(file, 2); });
    CHECK(placements_in(elsewhere / "moved.db") == 7);
    CHECK(placements_in(lab) == 2);
  }
  CHECK(placements_in(elsewhere / "moved.db") == 7);
}

TEST_CASE_METHOD(LabFolder, "A reader that keeps the journal from a renamed file costs it nothing") {
  {
    LabFile file(lab);
    add_placements(file, 3);
    SQLite::Database reader(lab);
    SQLite::Statement reading(reader, "SELECT * FROM log");
    reading.executeStep();
    add_placements(file, 400);
    fs::rename(lab, copy);
    CHECK_THROWS_AS(file.keep_watch(), Displaced);
  }
  CHECK(placements_in(copy) == 403);
}

TEST_CASE_METHOD(LabFolder,
                 "A watched file is whole by itself once writes pause, and other programs' reading is no change") {
  LabFile file(lab);
  add_placements(file, 7);
  SQLite::Database(lab, SQLite::OPEN_READWRITE).exec("SELECT * FROM samples; PRAGMA wal_checkpoint");
  fs::last_write_time(lab, fs::file_time_type::clock::now());
  add_placements(file, 2);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  file.keep_watch();
  fs::copy_file(lab, copy);
  CHECK(placements_in(copy) == 9);
}

}  // namespace leadline::db
