#include <SQLiteCpp/SQLiteCpp.h>
#include <sys/file.h>
#include <sys/syscall.h>

#include "db/disk/open_file.hpp"
#include "tests/db/placements.hpp"

namespace {

enum class Locks { kLocal, kNfs, kNone };
Locks file_system_locks = Locks::kLocal;

struct OnFileSystem {
  explicit OnFileSystem(Locks locks) { file_system_locks = locks; }
  ~OnFileSystem() { file_system_locks = Locks::kLocal; }
};

}  // namespace

/// Stands in for the C library's throughout this program. NFS takes it as a lock on all the bytes of the open file.
extern "C" int flock(int descriptor, int operation) noexcept {
  if (file_system_locks == Locks::kLocal) return static_cast<int>(syscall(SYS_flock, descriptor, operation));
  errno = ENOLCK;
  if (file_system_locks == Locks::kNone) return -1;
  struct flock whole = {.l_type = static_cast<short>((operation & LOCK_EX) != 0 ? F_WRLCK : F_RDLCK)};
  return fcntl(descriptor, (operation & LOCK_NB) != 0 ? F_OFD_SETLK : F_OFD_SETLKW, &whole);
}

namespace leadline::db {

TEST_CASE_METHOD(LabFolder, "One holder at a time, by whichever path, also on NFS") {
  const OnFileSystem system(GENERATE(Locks::kLocal, Locks::kNfs));
  fs::create_symlink(lab, folder / "link.db");
  crash_after(folder / "link.db", [](LabFile& file) { add_placements(file, 2); });
  LabFile file(lab);
  add_placements(file, 1);
  fs::create_hard_link(lab, folder / "twin.db");
  for (const char* name : {"lab.db", "link.db", "twin.db"}) CHECK_THROWS_AS(LabFile(folder / name), Held);
  file.back_up(copy);
  CHECK(placements_in(copy) == 3);
}

TEST_CASE_METHOD(LabFolder, "The first release, which holds a file by flock, and this one keep each other out") {
  const OnFileSystem system(GENERATE(Locks::kLocal, Locks::kNfs));
  add_placements(lab, 1);
  const OpenFile released(lab, O_RDWR);
  {
    const LabFile file(lab);
    CHECK(flock(released.descriptor(), LOCK_EX | LOCK_NB) != 0);
  }
  REQUIRE(flock(released.descriptor(), LOCK_EX | LOCK_NB) == 0);
  CHECK_THROWS_AS(LabFile(lab), Held);
}

TEST_CASE_METHOD(LabFolder, "On NFS no other program shares the journal, and without locks the cause is named") {
  {
    const OnFileSystem system(Locks::kNfs);
    LabFile file(lab);
    add_placements(file, 1);
    CHECK(names_in(folder.path()) == std::set<std::string>{"lab.db", "lab.db-lock", "lab.db-wal"});
    CHECK_THROWS_WITH(SQLite::Database(lab).exec("SELECT * FROM samples"), Contains("locked"));
  }
  const OnFileSystem system(Locks::kNone);
  CHECK_THROWS_WITH(LabFile(lab), Contains("cannot lock files") && Contains("local disk"));
}

}  // namespace leadline::db
