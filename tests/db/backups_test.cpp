#include "db/backups.hpp"

#include <array>
#include <thread>

#include <SQLiteCpp/SQLiteCpp.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "db/disk/draft_file.hpp"
#include "tests/db/placements.hpp"

namespace leadline::db {
namespace {

using std::chrono::days;

/// No file of this process can grow, until this is destroyed.
struct NoRoom {
  NoRoom() { limit(0); }
  ~NoRoom() { limit(RLIM_INFINITY); }

  static void limit(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit size{bytes, RLIM_INFINITY};
    setrlimit(RLIMIT_FSIZE, &size);
  }
};

/// From now on this process can make no nameless file, as on FAT or NFS.
void refuse_nameless_files() {
  std::array<sock_filter, 6> steps = {
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_openat, 0, 3),
       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
       BPF_JUMP(BPF_JMP | BPF_JSET, O_TMPFILE & ~O_DIRECTORY, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EOPNOTSUPP),
       BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{static_cast<std::uint16_t>(steps.size()), steps.data()};
  check_errno(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

}  // namespace

TEST_CASE_METHOD(LabFolder, "A backup of a live file opens, replaces nothing, and has the very name given") {
  LabFile file(lab);
  add_placements(file, 1);
  copy = folder / GENERATE("copy.db", "caf\xe9 '?%41#.db");
  file.back_up(copy);
  CHECK_THROWS_WITH(file.back_up(copy), Contains("exists"));
  CHECK(placements_in(copy) == 1);
  CHECK_THROWS_WITH(file.back_up(folder / "none/copy.db"), Contains("none/copy.db: No such file"));
}

TEST_CASE_METHOD(LabFolder, "A killed backup leaves the whole copy or nothing") {
  add_placements(lab, 1, 30'000);
  int cut_short = 0;
  for (int wait_ms = 0; wait_ms < 60; wait_ms += 4) {
    const test::TempFolder target;
    const pid_t child = start_process([&] { LabFile(lab).back_up(target / "copy.db"); });
    std::this_thread::sleep_for(std::chrono::milliseconds(wait_ms));
    kill_process(child);
    if (names_in(target.path()).empty()) {
      ++cut_short;
    } else {
      CHECK(names_in(target.path()) == std::set<std::string>{"copy.db"});
      CHECK(placements_in(target / "copy.db") == 30'000);
    }
  }
  CHECK(cut_short > 0);
}

TEST_CASE_METHOD(LabFolder, "Where a draft needs a name, the next takes over what a killed one left") {
  for (const bool killed : {true, false}) {
    waitpid(start_process([&] {
              refuse_nameless_files();
              DraftFile draft(copy);
              draft.append(killed ? "the longer part" : "whole");
              killed ? static_cast<void>(raise(SIGKILL)) : draft.publish();
            }),
            nullptr, 0);
    CHECK(names_in(folder.path()) == std::set<std::string>{killed ? ".copy.db.draft" : "copy.db"});
  }
  CHECK(test::read_file(copy) == "whole");
}

TEST_CASE_METHOD(LabFolder, "Restoring keeps what it replaces, even a crashed file's journal, and can be undone") {
  crash_after(lab, [&](LabFile& file) {
    add_placements(file, 3);
    file.back_up(copy);
    add_placements(file, 4);
  });
  const std::string backup = test::read_file(copy);
  const Restored restored = restore(copy, lab);
  CHECK(std::tie(restored.studies, restored.samples) == std::tuple(1, 3));
  CHECK(placements_in(lab) == 3);
  CHECK((test::read_file(copy) == backup));

  CHECK(restore(restored.replaced, lab).samples == 7);
  CHECK(placements_in(lab) == 7);
  CHECK(placements_in(restored.replaced) == 7);
  CHECK(restore(copy, folder / "new/lab.db").replaced.empty());
  CHECK(placements_in(folder / "new/lab.db") == 3);
  CHECK(test::read_file(restore(copy, folder.write("lab.db", "rubble")).replaced) == "rubble");
}

TEST_CASE_METHOD(LabFolder, "Restoring refuses a held lab, and a backup that is not sound, and changes nothing") {
  add_placements(lab, 1, 500);
  LabFile(lab).back_up(copy);
  add_placements(lab, 1);
  const std::string backup = test::read_file(copy);
  std::string holed = backup;
  holed.replace(holed.size() / 4096 / 2 * 4096, 4096, 4096, '\0');
  std::string newer = backup;
  newer[63] = 99;

  CHECK_THROWS_WITH(restore(folder.write("bad.db", holed), lab), Contains("bad.db is damaged"));
  CHECK_THROWS_WITH(restore(folder.write("bad.db", backup.substr(0, backup.size() - 9)), lab), Contains("cut short"));
  CHECK_THROWS_WITH(restore(folder.write("bad.db", newer), lab), Contains("newer Leadline"));
  CHECK_THROWS_WITH(restore(folder.write("bad.db", ""), lab), Contains("not a Leadline lab file"));
  CHECK_THROWS_WITH(restore(folder / "none.db", lab), Contains("No such file"));
  CHECK_THROWS_WITH(restore(lab, lab), Contains("itself"));
  LabFile file(lab);
  CHECK_THROWS_AS(restore(copy, lab), Held);
  CHECK_THROWS_AS(restore(lab, copy), Held);
  CHECK(placements_in(file) == 501);
  CHECK_FALSE(fs::exists(backups));
}

TEST_CASE_METHOD(LabFolder, "A killed restore leaves the old lab or the new, whole") {
  add_placements(copy, 1, 2000);
  for (int wait_us = 0; wait_us < 30'000; wait_us += 1000) {
    const test::TempFolder place;
    crash_after(place / "lab.db", [](LabFile& file) { add_placements(file, 3); });
    const pid_t child = start_process([&] { restore(copy, place / "lab.db"); });
    std::this_thread::sleep_for(std::chrono::microseconds(wait_us));
    kill_process(child);
    const std::int64_t found = placements_in(place / "lab.db");
    CHECK((found == 3 || (found == 2000 && placements_in(only_file(place / "lab.db.backups", "replaced")) == 3)));
  }
}

TEST_CASE_METHOD(LabFolder, "There is one backup a day however often the file is opened, and five are kept") {
  LabFile(lab).back_up_daily(kNoon);
  CHECK_FALSE(fs::exists(backups));  // There is no study yet.
  for (int opening = 0; opening < 21; ++opening) {
    LabFile file(lab);
    add_placements(file, 1);
    file.back_up_daily(kNoon + days(opening / 3));
    folder.write(backups / "daily-mine.db", "");
  }
  CHECK(names_in(backups) == std::set<std::string>{"daily-2027-01-17.db", "daily-2027-01-18.db", "daily-2027-01-19.db",
                                                   "daily-2027-01-20.db", "daily-2027-01-21.db", "daily-mine.db"});
  CHECK(placements_in(backups / "daily-2027-01-21.db") == 19);
  LabFile(lab).back_up_daily(kNoon - days(365));
  CHECK(placements_in(backups / "daily-2026-01-15.db") == 21);
}

TEST_CASE_METHOD(LabFolder, "A migration is preceded by a backup in the old format, but does not depend on it") {
  if (GENERATE(true, false)) {
    LabFile(killed_release(folder)).studies();
    SQLite::Database before(only_file(backups, "before-migration-"));
    CHECK(before.execAndGet("PRAGMA user_version").getInt() == 1);
    CHECK(before.execAndGet("SELECT samples FROM studies WHERE name = 'left'").getInt() == 3);
  } else {
    folder.write("lab.db.backups", "in the way");
  }
  LabFile file(fs::exists(lab) ? lab : killed_release(folder));
  CHECK(file.robots().size() == 3);
}

TEST_CASE_METHOD(LabFolder,
                 "On a full disk a file opens, reads and is backed up elsewhere, and writes when there is room") {
  const std::string state = GENERATE("closed", "crashed", "format 1");
  CAPTURE(state);
  if (state == "closed") add_placements(lab, 3);
  if (state == "crashed") crash_after(lab, [](LabFile& file) { add_placements(file, 3); });
  if (state == "format 1") killed_release(folder);
  std::optional<LabFile> file;
  bool refused = false;
  {
    const NoRoom no_room;
    file.emplace(lab);
    try {
      file->set_cache(1, "bytes");
    } catch (const DiskFull&) {
      refused = true;
    }
  }
  CHECK(refused);
  CHECK(file->study("cam")->samples == 3);
  file->back_up(copy);
  CHECK(LabFile(copy).studies().size() == file->studies().size());
  file->set_cache(1, "bytes");
  file.reset();
  CHECK(LabFile(lab).cache(1) == "bytes");
}

TEST_CASE_METHOD(LabFolder, "A lab file, its journal, its backups and new folders are for their owner alone") {
  const mode_t usual = umask(0);
  if (GENERATE(true, false)) {
    lab = folder / "share/leadline/lab.db";
    make_folders_for(lab);
  } else {
    killed_release(folder);
  }
  LabFile file(lab);
  file.add_study({.name = "new"});
  file.back_up(copy);
  file.back_up_daily(kNoon);
  umask(usual);
  for (const fs::path& path : fs::recursive_directory_iterator(folder.path())) {
    CAPTURE(path);
    CHECK(fs::status(path).permissions() == fs::perms(fs::is_directory(path) ? 0700 : 0600));
  }
}

}  // namespace leadline::db
