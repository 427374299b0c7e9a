#include "db/failures.hpp"

#include <new>

#include <SQLiteCpp/Exception.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/statvfs.h>

namespace leadline::db {

namespace fs = std::filesystem;

Unusable::Unusable(const fs::path& path, std::string_view problem)
    : std::invalid_argument(fmt::format("{} {}.", path.string(), problem)) {}

Unusable damaged(const fs::path& path) {
  return {path, "is damaged or cut short; go back to a sound backup with `leadline restore`"};
}

Unusable read_only(const fs::path& path) {
  return {path, "or its folder is read-only; make both writable, or work on a copy"};
}

DiskFull no_room(const fs::path& path) {
  return DiskFull(fmt::format("There is no room to write {}, so nothing was stored; free some space and try again.",
                              path.string()));
}

bool lacks_room(const SQLite::Exception& error, const fs::path& path) {
  switch (error.getExtendedErrorCode()) {
    case SQLITE_FULL:
    case SQLITE_IOERR_WRITE:  // As a quota or a limit on a file's size is reported.
    case SQLITE_IOERR_SHMOPEN:
    case SQLITE_IOERR_SHMSIZE:
      return true;
    case SQLITE_CANTOPEN: {
      struct statvfs disk{};
      return statvfs(path.c_str(), &disk) == 0 && (disk.f_bavail == 0 || (disk.f_files > 0 && disk.f_favail == 0));
    }
    default:
      return false;
  }
}

void explain(const SQLite::Exception& error, const fs::path& path) {
  if (lacks_room(error, path)) throw no_room(path);
  const int code = error.getErrorCode() & 0xff;
  if (code == SQLITE_NOMEM) throw std::bad_alloc();
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) throw damaged(path);
  if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN) throw read_only(path);
  if (error.getExtendedErrorCode() == SQLITE_IOERR_SHMMAP) {
    throw Unusable(path, "is on a file system that cannot map a file into memory; keep it on a local disk");
  }
  if (code == SQLITE_BUSY) {
    throw std::runtime_error(fmt::format("Another program has locked {}; close that program.", path.string()));
  }
  throw std::runtime_error(fmt::format("{}: {}.", path.string(), error.what()));
}

}  // namespace leadline::db
