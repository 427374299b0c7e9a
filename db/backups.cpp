#include "db/backups.hpp"

#include <fmt/core.h>

#include "db/disk/copies.hpp"
#include "db/disk/direct.hpp"
#include "db/disk/journal.hpp"
#include "db/disk/transfer.hpp"

namespace leadline::db {
namespace {

namespace fs = std::filesystem;

/// A backup has no journal, but a lab file that was replaced or had crashed may.
SQLite::Database open_backup(const OpenFile& file, const fs::path& path) {
  check_is_lab_file(file, path);
  const bool has_journal = continues(read_journal(journal_of(path)), file, path);
  if (!has_journal) check_length(file, path);
  SQLite::Database database = has_journal ? open_with_journal(path) : open_without_journal(file);
  if (!is_sound(database)) throw damaged(path);
  check_version(path, database.execAndGet("PRAGMA user_version").getUInt());
  return database;
}

/// Byte for byte and with its journal, since it may be too damaged to copy in any other way.
fs::path keep_replaced(const Hold& hold) {
  const bool has_journal = read_journal(journal_of(hold.path())).has_commits;
  if (hold.file().size() == 0 && !has_journal) return {};
  const BackupFolder folder(hold.path());
  folder.create();
  fs::path kept = folder.name_for("replaced");
  if (has_journal) link_or_copy(journal_of(hold.path()), journal_of(kept));
  link_or_copy(hold.path(), kept);
  return kept;
}

}  // namespace

Restored restore(const fs::path& backup, const fs::path& lab_file) try {
  const OpenFile file(backup, O_RDONLY | O_NONBLOCK);
  if (!file) throw Unusable(backup, "cannot be read: " + std::generic_category().message(errno));
  if (!fs::is_regular_file(backup)) throw Unusable(backup, "is a folder or a device, not a backup");
  if (file.is_at(lab_file)) throw Unusable(backup, "is the lab file itself; name a backup of it");
  if (!keep_holders_out(file)) throw Held(fmt::format("{} is in use; make a backup of it first.", backup.string()));
  SQLite::Database source = open_backup(file, fs::canonical(backup));
  Restored restored{source.execAndGet("SELECT count(*) FROM studies").getInt64(),
                    source.execAndGet("SELECT sum(samples) FROM studies").getInt64()};

  make_folders_for(lab_file);
  std::optional<Hold> hold;
  try {
    hold.emplace(lab_file);
  } catch (const Held&) {
    throw Held(
        fmt::format("{} is in use; stop its service and close its windows, then restore it.", lab_file.string()));
  }
  write_copy(source, hold->path(), [&] { restored.replaced = keep_replaced(*hold); });
  // After a kill just here, the journal is known as another file's and set aside.
  for (const char* ending : {"-wal", "-shm", "-journal"}) fs::remove(hold->path().string() + ending);
  return restored;
} catch (const SQLite::Exception& error) {
  explain(error, backup);
}

void make_folders_for(const fs::path& lab_file) {
  fs::path folder;
  for (const fs::path& part : fs::absolute(lab_file).parent_path()) mkdir((folder /= part).c_str(), S_IRWXU);
}

}  // namespace leadline::db
