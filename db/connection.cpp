#include "db/connection.hpp"

#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/VariadicBind.h>
#include <spdlog/spdlog.h>
#include <sqlite3.h>

#include "db/disk/copies.hpp"
#include "db/disk/direct.hpp"
#include "db/disk/journal.hpp"
#include "db/schema.hpp"

namespace leadline::db {
namespace {

namespace fs = std::filesystem;
using Change = FileWatch::Change;

constexpr int kOpenFlags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI;
constexpr int kBusyTimeoutMs = 5000;    // Other programs may be reading.
constexpr int kCheckpointPages = 1000;  // As SQLite's own default.
constexpr std::chrono::seconds kQuietBeforeCheckpoint(1);
constexpr std::size_t kMigrationBackupsKept = 3;

std::uint32_t version_of(SQLite::Database& database) { return database.execAndGet("PRAGMA user_version").getUInt(); }

void checkpoint_on_close(SQLite::Database& database, bool wanted) {
  sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, wanted ? 0 : 1, nullptr);
}

/// Format 1 left a file readable by everyone. One that its owner has opened to a group alone stays so.
void make_private(const fs::path& path) {
  if ((fs::status(path).permissions() & fs::perms::others_read) == fs::perms::none) return;
  for (const fs::path& file : {path, journal_of(path), journal_index_of(path)}) chmod(file.c_str(), S_IRUSR | S_IWUSR);
}

/// A migration is all or nothing, so it goes ahead even without a backup.
void back_up_before_migration(SQLite::Database& database, const fs::path& path) try {
  const BackupFolder folder(path);
  folder.create();
  folder.check_room();
  const fs::path copy = folder.name_for("before-migration");
  write_copy(database, copy);
  folder.prune("before-migration", kMigrationBackupsKept, copy);
} catch (const std::runtime_error& error) {
  spdlog::warn("{} has no backup from before its migration. {}", path.string(), error.what());
}

/// A simulation makes a lab for each run, and copying one is far quicker than migrating it.
void copy_blank_lab(SQLite::Database& to) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  static SQLite::Database blank(":memory:", kOpenFlags);
  migrate(blank, migrations());
  SQLite::Backup(to, blank).executeStep();
}

}  // namespace

Connection::Connection(const fs::path& path) {
  // SQLite's count of its memory takes one lock for all connections. It can be turned off only before the first opens.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  if (path.empty()) {
    database_.emplace(":memory:", kOpenFlags).exec("PRAGMA foreign_keys = ON");
    copy_blank_lab(*database_);
    return;
  }
  hold_.emplace(path);
  read([] {});
}

Connection::~Connection() {
  if (!watch_ || !displacement_.empty()) return;
  try {
    check_in_place();
    if (journal_pages_ > 0) checkpoint(SQLITE_CHECKPOINT_PASSIVE);
    checkpoint_on_close(*database_, true);  // Which removes the journal.
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
  }
}

void Connection::open() {
  if (hold_->file().size() > 0) check_is_lab_file(hold_->file(), path());
  const JournalContents journal = reunite_with_journal(*hold_);
  if (!journal.has_commits && !fs::exists(path().string() + "-journal")) check_length(hold_->file(), path());
  try {
    try {
      open_to_write(journal);
    } catch (const SQLite::Exception& error) {
      if (!lacks_room(error, path())) throw;
      close();
      open_to_read(read_journal(journal_of(path())));
    }
  } catch (...) {
    close();
    throw;
  }
}

void Connection::open_to_write(const JournalContents& journal) {
  SQLite::Database& database = database_.emplace(path().c_str(), kOpenFlags, kBusyTimeoutMs);
  checkpoint_on_close(database, false);
  // Programs on two machines cannot share the journal's index. This keeps it in memory, and all others out.
  if (hold_->on_network()) database.exec("PRAGMA locking_mode = EXCLUSIVE");
  const std::uint32_t version = version_of(database);
  check_version(path(), version);  // A newer version may still be in the journal alone.
  database.exec("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");

  const bool is_old = version < migrations().size();
  if (is_old) make_private(path());
  if (is_old && version > 0) back_up_before_migration(database, path());
  if (version == 0) migrate(database, migrations());  // Before WAL mode, so that the file's own header names us.
  const bool is_new_copy = !read_header(hold_->file()).uses_journal;
  // The switch changes a few bytes of the header, so it needs no rollback journal that could outlive the file.
  if (is_new_copy) database.exec("PRAGMA journal_mode = MEMORY");
  database.exec("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216");
  if (is_new_copy) fs::remove(path() += "-journal");  // Exclusive locking leaves it behind, emptied.
  if (is_old) migrate(database, migrations());

  const auto count_pages = [](void* pages, sqlite3*, const char*, int count) {
    *static_cast<int*>(pages) = count;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(database.getHandle(), count_pages, &journal_pages_);  // In place of SQLite's own checkpoints.
  journal_pages_ = 0;
  watch_.emplace(*hold_, journal,
                 database.execAndGet("SELECT rootpage FROM sqlite_schema WHERE name = 'journal_mark'").getInt64());
  watch_->expect(database.execAndGet("SELECT latest FROM journal_mark").getString());
  const bool moved = database.execAndGet("SELECT path FROM journal_mark").getString() != path();
  if (is_old || is_new_copy || moved || journal.has_commits) {
    // A backup has its original's mark but not its layout, so its journal must not pass for the original's.
    write_mark(!is_new_copy);
    last_commit_marked_ = true;
    checkpoint(SQLITE_CHECKPOINT_PASSIVE);
  }
}

void Connection::open_to_read(const JournalContents& journal) {
  database_ = journal.has_commits ? open_with_journal(path()) : open_without_journal(hold_->file());
  check_version(path(), version_of(*database_));
  if (version_of(*database_) == migrations().size()) return;
  SQLite::Database migrated(":memory:", kOpenFlags);
  SQLite::Backup(migrated, *database_).executeStep();
  migrate(migrated, migrations());
  database_ = std::move(migrated);
}

void Connection::close() {
  statements_.clear();
  database_.reset();
  watch_.reset();
}

void Connection::read(const std::function<void()>& work) {
  const std::lock_guard lock(mutex_);
  const auto end_statements = [&] {
    for (auto& [sql, prepared] : statements_) {
      if (prepared.hasRow()) prepared.tryReset();
    }
    if (database_ && sqlite3_get_autocommit(database_->getHandle()) == 0) database_->tryExec("ROLLBACK");
  };
  if (!displacement_.empty()) throw Displaced(displacement_);
  try {
    if (!database_) open();
    work();
    end_statements();
  } catch (const SQLite::Exception& error) {
    end_statements();
    check_in_place();
    explain(error, path());
  } catch (...) {
    end_statements();
    throw;
  }
}

void Connection::write(const std::function<void()>& work) {
  read([&] {
    if (!hold_) return commit(work, false);
    // A moved file must not get what is then refused. The fuller check can wait until after the commit.
    if (!hold_->in_place() || (watch_ && !watch_->journal_in_place())) check_in_place();
    if (!watch_) {
      close();
      open();
      if (!watch_) throw no_room(path());
    }
    commit(work, journal_pages_ == 0);
    check_in_place();
    if (journal_pages_ >= kCheckpointPages) checkpoint(SQLITE_CHECKPOINT_PASSIVE);
  });
}

void Connection::commit(const std::function<void()>& work, bool marks) {
  statement("BEGIN IMMEDIATE").exec();
  work();
  if (marks) write_mark(true);
  statement("COMMIT").exec();
  last_commit_marked_ = marks;
  last_commit_at_ = std::chrono::steady_clock::now();
}

void Connection::write_mark(bool leads_back) {
  std::uint64_t random = 0;
  sqlite3_randomness(sizeof random, &random);
  const std::string mark = fmt::format("{:016x}", random);
  watch_->expect(mark);
  auto& update = statement("UPDATE journal_mark SET path = ?, label = ?, previous = iif(?, latest, ?), latest = ?");
  SQLite::bind(update, path().string(), std::string(Mark::kLabel), leads_back ? 1 : 0, std::string(Mark::kNone), mark);
  update.exec();
}

bool Connection::checkpoint(int mode) {
  try {
    if (!last_commit_marked_) write_mark(true);
    last_commit_marked_ = true;
  } catch (const std::exception& error) {
    spdlog::debug("The journal was not marked: {}", error.what());  // A full disk needs the checkpoint all the more.
  }
  journal_pages_ = 0;
  int pages = 0;
  int moved = 0;
  return sqlite3_wal_checkpoint_v2(database_->getHandle(), "main", mode, &pages, &moved) == SQLITE_OK && moved == pages;
}

void Connection::keep_watch() {
  read([&] {
    check_in_place();
    const bool quiet = std::chrono::steady_clock::now() - last_commit_at_ >= kQuietBeforeCheckpoint;
    if (watch_ && quiet && journal_pages_ > 0) checkpoint(SQLITE_CHECKPOINT_PASSIVE);
  });
}

void Connection::check_in_place() {
  if (!hold_) return;
  const Change change = watch_ ? watch_->look() : hold_->in_place() ? Change::kNone : Change::kMoved;
  if (change == Change::kNone) return;
  displacement_ = fmt::format("{} was moved or deleted while in use, and takes no more work.", path().string());
  if (watch_) displacement_ = rescue(change);
  throw Displaced(displacement_);
}

std::string Connection::rescue(Change change) {
  const std::string name = path().string();
  if (change == Change::kOverwritten) {
    return name +
           " was overwritten while in use, and takes no more work. Start Leadline again to use what it now holds.";
  }
  // The journal of a deleted file stays as it is, for `mv` to another disk copies a file and deletes it.
  if (change != Change::kDeleted && checkpoint(SQLITE_CHECKPOINT_TRUNCATE)) {
    if (change == Change::kJournalGone) {
      return fmt::format("The journal of {} was removed while in use. Nothing is lost; start Leadline again.", name);
    }
    if (watch_->journal_in_place()) {
      for (const fs::path& emptied : {journal_of(path()), journal_index_of(path())}) unlink(emptied.c_str());
    }
    return fmt::format(
        "{} was moved while in use, and takes no more work. Nothing is lost; start Leadline again on {}.", name,
        watch_->whereabouts().string());
  }
  const char* const what = change == Change::kDeleted ? "was deleted or replaced"
                           : change == Change::kMoved ? "was moved"
                                                      : "lost its journal";
  try {
    const BackupFolder folder(path());
    folder.create();
    const fs::path copy = folder.name_for("rescued");
    write_copy(*database_, copy);
    return fmt::format("{} {} while in use, and takes no more work. All that it held is in {}, for `leadline restore`.",
                       name, what, copy.string());
  } catch (const std::runtime_error& error) {
    return fmt::format("{} {} while in use, and takes no more work. No copy could be saved. {}", name, what,
                       error.what());
  }
}

void Connection::copy_to(const fs::path& destination) {
  bool shares_journal = false;
  read([&] {
    check_in_place();
    shares_journal = watch_ && !hold_->on_network();
    if (!shares_journal) write_copy(*database_, destination);
  });
  if (!shares_journal) return;
  try {
    // A reader of its own does not hold up the writer.
    SQLite::Database reader(path().c_str(), SQLite::OPEN_READONLY | SQLite::OPEN_URI, kBusyTimeoutMs);
    write_copy(reader, destination, [&] { keep_watch(); });
  } catch (const SQLite::Exception& error) {
    explain(error, path());
  }
}

SQLite::Statement& Connection::statement(const char* sql) {
  SQLite::Statement& prepared = statements_.try_emplace(sql, *database_, sql).first->second;
  prepared.tryReset();
  prepared.clearBindings();
  return prepared;
}

}  // namespace leadline::db
