#include "db/disk/direct.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>
#include <sqlite3.h>

namespace leadline::db {
namespace {

constexpr const char* kDirectVfs = "leadline-direct";
/// Stands for a rollback journal. Only drafts are written, and one that fails is dropped rather than rolled back.
constexpr int kNowhere = -1;

struct DirectFile : sqlite3_file {
  int descriptor;
  bool immutable;
};

DirectFile& direct(sqlite3_file* file) { return *static_cast<DirectFile*>(file); }

int read_direct(sqlite3_file* file, void* bytes, int count, sqlite3_int64 offset) {
  const int descriptor = direct(file).descriptor;
  const ssize_t found = descriptor == kNowhere ? 0 : pread(descriptor, bytes, count, offset);
  if (found < 0) return SQLITE_IOERR_READ;
  std::memset(static_cast<char*>(bytes) + found, 0, count - found);
  return found == count ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

int write_direct(sqlite3_file* file, const void* bytes, int count, sqlite3_int64 offset) {
  const int descriptor = direct(file).descriptor;
  const ssize_t written = descriptor == kNowhere ? count : pwrite(descriptor, bytes, count, offset);
  if (written == count) return SQLITE_OK;
  return written >= 0 || errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? SQLITE_FULL : SQLITE_IOERR;
}

int truncate_direct(sqlite3_file* file, sqlite3_int64 size) {
  const int descriptor = direct(file).descriptor;
  return descriptor == kNowhere || ftruncate(descriptor, size) == 0 ? SQLITE_OK : SQLITE_IOERR_TRUNCATE;
}

int size_direct(sqlite3_file* file, sqlite3_int64* size) {
  *size = std::max<sqlite3_int64>(0, lseek(direct(file).descriptor, 0, SEEK_END));
  return SQLITE_OK;
}

constexpr auto kDoNothing = [](auto...) { return SQLITE_OK; };

constexpr sqlite3_io_methods kDirectMethods = {
    .iVersion = 1,
    .xClose = kDoNothing,
    .xRead = read_direct,
    .xWrite = write_direct,
    .xTruncate = truncate_direct,
    .xSync = kDoNothing,
    .xFileSize = size_direct,
    .xLock = kDoNothing,
    .xUnlock = kDoNothing,
    .xCheckReservedLock = [](sqlite3_file*, int* locked) { return *locked = 0; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 0; },
    .xDeviceCharacteristics = [](sqlite3_file* file) { return direct(file).immutable ? SQLITE_IOCAP_IMMUTABLE : 0; }};

int open_direct(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* opened_as) {
  if (name == nullptr) {  // A temporary file.
    sqlite3_vfs* const usual = sqlite3_vfs_find(nullptr);
    return usual->xOpen(usual, name, file, flags, opened_as);
  }
  direct(file) = {{&kDirectMethods},
                  (flags & SQLITE_OPEN_MAIN_DB) != 0 ? std::atoi(name) : kNowhere,
                  (flags & SQLITE_OPEN_READONLY) != 0};
  if (opened_as != nullptr) *opened_as = flags;
  return SQLITE_OK;
}

/// A file system for SQLite in which a database's name is the number of a descriptor.
sqlite3_vfs direct_vfs() {
  sqlite3_vfs vfs = *sqlite3_vfs_find(nullptr);
  vfs.zName = kDirectVfs;
  vfs.xOpen = open_direct;
  vfs.xDelete = kDoNothing;
  vfs.xAccess = [](sqlite3_vfs*, const char*, int, int* exists) { return *exists = 0; };
  vfs.xFullPathname = [](sqlite3_vfs*, const char* name, int size, char* full) {
    sqlite3_snprintf(size, full, "%s", name);
    return SQLITE_OK;
  };
  return vfs;
}

}  // namespace

std::string direct_name(const OpenFile& file) {
  static sqlite3_vfs vfs = direct_vfs();
  [[maybe_unused]] static const int registered = sqlite3_vfs_register(&vfs, 0);
  return fmt::format("file:{}?vfs={}", file.descriptor(), kDirectVfs);
}

SQLite::Database open_without_journal(const OpenFile& file) {
  return {direct_name(file), SQLite::OPEN_READONLY | SQLite::OPEN_URI};
}

SQLite::Database open_with_journal(const std::filesystem::path& path) {
  SQLite::Database database(path.c_str(), SQLite::OPEN_READONLY | SQLite::OPEN_URI, 0, "unix-none");
  sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  database.exec("PRAGMA locking_mode = EXCLUSIVE");  // Keeps the journal's index in memory.
  return database;
}

bool is_sound(SQLite::Database& database) try {
  constexpr const char* kBrokenLogs =
      "SELECT count(*) FROM (SELECT 1 FROM log GROUP BY study_id "
      "HAVING count(*) <= max(position) OR study_id NOT IN (SELECT id FROM studies))";
  return database.execAndGet("PRAGMA integrity_check(1)").getString() == "ok" &&
         database.execAndGet(kBrokenLogs).getInt() == 0;
} catch (const SQLite::Exception& error) {
  const int code = error.getErrorCode() & 0xff;
  if (code != SQLITE_CORRUPT && code != SQLITE_NOTADB && code != SQLITE_ERROR) throw;
  return false;
}

}  // namespace leadline::db
