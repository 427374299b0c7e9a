#include "db/connection.hpp"

#include <array>
#include <system_error>

#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

#include "db/schema.hpp"

namespace leadline::db {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string_view problem) {
  throw std::invalid_argument(fmt::format("{} {}.", path.string(), problem));
}

[[noreturn]] void refuse_damaged(const fs::path& path) {
  refuse(path, "is damaged or cut short; restore it from a backup");
}

[[noreturn]] void refuse_read_only(const fs::path& path) {
  refuse(path, "or its folder is read-only; make both writable, or work on a copy");
}

void check_version(const fs::path& path, std::uint32_t version) {
  if (version <= migrations().size()) return;
  refuse(path, fmt::format("was written by a newer Leadline (format {}, and this one reads up to {}); upgrade Leadline",
                           version, migrations().size()));
}

/// Reads the header itself, because SQLite may recover or checkpoint a file on merely opening it.
/// The offsets are those of sqlite.org/fileformat.html.
void check_header(std::FILE* file, const fs::path& path) {
  std::array<unsigned char, 100> header{};
  if (pread(fileno(file), header.data(), header.size(), 0) == 0) return;
  const auto big_endian = [&](std::size_t offset, std::size_t bytes) {
    std::uint32_t value = 0;
    for (const unsigned char byte : std::span(header).subspan(offset, bytes)) value = value << 8 | byte;
    return value;
  };
  if (big_endian(68, 4) != kApplicationId) refuse(path, "is not a Leadline lab file; name another with --db");
  check_version(path, big_endian(60, 4));
  // SQLite reads a partial last page as if it ended in zeros. Only an interrupted write may leave one.
  const std::string real = fs::canonical(path);
  const bool interrupted = fs::exists(real + "-wal") || fs::exists(real + "-journal");
  if (!interrupted && fs::file_size(path) % std::max(big_endian(16, 2), 1U) != 0) refuse_damaged(path);
}

[[noreturn]] void explain(const SQLite::Exception& error, const fs::path& path) {
  const int code = error.getErrorCode() & 0xff;
  if (code == SQLITE_FULL || error.getExtendedErrorCode() == SQLITE_IOERR_WRITE ||
      error.getExtendedErrorCode() == SQLITE_IOERR_SHMSIZE) {
    throw DiskFull(fmt::format("There is no room to write {}, so nothing was stored; free some space and try again.",
                               path.string()));
  }
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) refuse_damaged(path);
  if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN) {
    refuse_read_only(path);
  }
  throw std::runtime_error(fmt::format("{}: {}.", path.string(), error.what()));
}

}  // namespace

Connection::Connection(const fs::path& path) : path_(path.empty() ? path : fs::absolute(path)) {
  if (!path_.empty()) hold();
  try {
    open();
  } catch (const SQLite::Exception& error) {
    explain(error, path_);
  }
}

void Connection::hold() {
  holder_.reset(std::fopen(path_.c_str(), "a+be"));
  if (!holder_) {
    if (errno == EACCES || errno == EROFS) refuse_read_only(path_);
    refuse(path_, "cannot be opened: " + std::generic_category().message(errno));
  }
  if (flock(fileno(holder_.get()), LOCK_EX | LOCK_NB) != 0) {
    throw Held(fmt::format("Another process holds {}.", path_.string()));
  }
  check_header(holder_.get(), path_);
}

void Connection::open() {
  constexpr int kBusyTimeoutMs = 5000;  // Other programs may be reading.
  // SQLite's count of its memory takes one lock for all connections. It can be turned off only before the first opens.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  database_.emplace(path_.empty() ? ":memory:" : path_.c_str(), SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX,
                    kBusyTimeoutMs);
  // A newer version may still be in the write-ahead log alone.
  sqlite3_db_config(database_->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  check_version(path_, database_->execAndGet("PRAGMA user_version").getUInt());
  sqlite3_db_config(database_->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);

  database_->exec("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
  migrate(*database_, migrations());  // Before WAL mode, so that a new file's own header bears the application id.
  database_->exec("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216");
}

void Connection::read(const std::function<void()>& work) {
  const std::lock_guard lock(mutex_);
  const auto end_statements = [&] {
    for (auto& [sql, prepared] : statements_) {
      if (prepared.hasRow()) prepared.tryReset();
    }
    if (sqlite3_get_autocommit(database_->getHandle()) == 0) database_->tryExec("ROLLBACK");
  };
  try {
    work();
    end_statements();
  } catch (const SQLite::Exception& error) {
    end_statements();
    explain(error, path_);
  } catch (...) {
    end_statements();
    throw;
  }
}

void Connection::write(const std::function<void()>& work) {
  read([&] {
    statement("BEGIN IMMEDIATE").exec();
    work();
    statement("COMMIT").exec();
  });
}

SQLite::Statement& Connection::statement(const char* sql) {
  SQLite::Statement& prepared = statements_.try_emplace(sql, *database_, sql).first->second;
  prepared.tryReset();
  prepared.clearBindings();
  return prepared;
}

}  // namespace leadline::db
