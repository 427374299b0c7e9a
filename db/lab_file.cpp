#include "db/lab_file.hpp"

#include <algorithm>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "db/connection.hpp"
#include "db/rows.hpp"

namespace leadline::db {
namespace {

/// Keeps each row of `item_blocks` to a few megabytes.
constexpr std::size_t kValuesPerBlock = 1 << 20;

void insert_items(Connection& connection, std::int64_t study, std::int64_t position, const Items& items) {
  const std::size_t rows = items.ids.size();
  const std::size_t step = std::max<std::size_t>(1, kValuesPerBlock * rows / (items.features.size() + rows));
  for (std::size_t first = 0; first < rows; first += step) {
    auto& insert = connection.statement("INSERT INTO item_blocks VALUES (?,?,?,?,?,?,?,?,?)");
    insert.bind(1, study);
    insert.bind(2, position);
    bind_item_block(insert, items, first, std::min(step, rows - first));
    insert.exec();
  }
}

void summarise(Connection& connection, std::int64_t study, std::span<const Entry> entries) {
  std::int64_t added = 0;
  const Entry* change = nullptr;
  const Entry* placement = nullptr;
  for (const Entry& entry : entries) {
    if (entry.is_answer()) ++added;
    if (entry.kind == Kind::kWithdrawal && entry.outcome == Outcome::kAnswered) --added;
    if (state_after(entry.kind)) change = &entry;
    if (!entry.camera.empty()) placement = &entry;
  }
  if (added == 0 && change == nullptr) return;
  auto& update = connection.statement(
      "UPDATE studies SET samples = samples + ?2, updated_ms = ?3, state = coalesce(?4, state), "
      "verdict = iif(?4 IS NULL, verdict, nullif(?5, '')), camera = coalesce(?6, camera) WHERE id = ?1");
  update.bind(1, study);
  update.bind(2, added);
  update.bind(3, to_ms(entries.back().at));
  if (change != nullptr) {
    update.bind(4, std::string(name_of(*state_after(change->kind))));
    update.bindNoCopy(5, change->verdict);
  }
  if (placement != nullptr) update.bindNoCopy(6, placement->camera);
  update.exec();
}

void insert_entries(Connection& connection, std::int64_t study, std::int64_t position, std::span<const Entry> entries,
                    const Attachments& bulk) {
  if (bulk.items != nullptr) insert_items(connection, study, position, *bulk.items);
  for (const Entry& entry : entries) {
    auto& insert = connection.statement("INSERT INTO log VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)");
    insert.bind(1, study);
    insert.bind(2, position++);
    bind_entry(insert, entry);
    insert.exec();
  }
  if (!bulk.frame.empty()) {
    auto& insert = connection.statement("INSERT INTO frames VALUES (?,?,?)");
    insert.bind(1, study);
    insert.bind(2, entries.back().sample);
    insert.bindNoCopy(3, bulk.frame.data(), static_cast<int>(bulk.frame.size()));
    insert.exec();
  }
  summarise(connection, study, entries);
}

std::vector<StudyRow> read_studies(SQLite::Statement& select) {
  std::vector<StudyRow> rows;
  while (select.executeStep()) rows.push_back(read_study(select));
  return rows;
}

void sync_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool synced = fsync(descriptor) == 0;
  close(descriptor);
  if (!synced) throw std::runtime_error(fmt::format("{} could not be written to disk.", path.string()));
}

}  // namespace

LabFile::LabFile(const std::filesystem::path& path) : connection_(std::make_unique<Connection>(path)) {}
LabFile::~LabFile() = default;

std::int64_t LabFile::add_study(const StudyRow& study, std::span<const Entry> entries, const Attachments& bulk) {
  std::int64_t id = 0;
  connection_->write([&] {
    auto& insert = connection_->statement(
        "INSERT INTO studies (name, kind, spec, camera_type, created_ms, updated_ms) "
        "VALUES (?1, ?2, ?3, nullif(?4, ''), ?5, ?5) ON CONFLICT DO NOTHING");
    insert.bind(1, study.name);
    insert.bind(2, study.kind);
    insert.bind(3, study.spec);
    insert.bind(4, study.camera_type);
    insert.bind(5, to_ms(study.created_at));
    if (insert.exec() == 0) throw NameTaken(study.name);
    id = connection_->last_row_id();
    insert_entries(*connection_, id, 0, entries, bulk);
  });
  return id;
}

std::optional<StudyRow> LabFile::study(const std::string& name) {
  std::optional<StudyRow> row;
  connection_->read([&] {
    auto& select = connection_->statement("SELECT * FROM studies WHERE name = ?");
    select.bind(1, name);
    if (select.executeStep()) row = read_study(select);
  });
  return row;
}

std::vector<StudyRow> LabFile::studies() {
  std::vector<StudyRow> rows;
  connection_->read([&] { rows = read_studies(connection_->statement("SELECT * FROM studies ORDER BY id")); });
  return rows;
}

std::vector<StudyRow> LabFile::studies_of_camera_type(const std::string& type) {
  std::vector<StudyRow> rows;
  connection_->read([&] {
    auto& select = connection_->statement("SELECT * FROM studies WHERE camera_type = ? ORDER BY id");
    select.bind(1, type);
    rows = read_studies(select);
  });
  return rows;
}

void LabFile::append(std::int64_t study, std::size_t position, std::span<const Entry> entries,
                     const Attachments& bulk) {
  connection_->write([&] { insert_entries(*connection_, study, static_cast<std::int64_t>(position), entries, bulk); });
}

void LabFile::read_log(std::int64_t study, const std::function<void(Entry)>& take, std::int64_t count) {
  connection_->read([&] {
    auto& select = connection_->statement("SELECT * FROM log WHERE study_id = ? AND position < ? ORDER BY position");
    select.bind(1, study);
    select.bind(2, count);
    while (select.executeStep()) take(read_entry(select));
  });
}

Items LabFile::items(std::int64_t study, std::size_t position) {
  Items items;
  connection_->read([&] {
    auto& select =
        connection_->statement("SELECT * FROM item_blocks WHERE study_id = ? AND position = ? ORDER BY first_row");
    select.bind(1, study);
    select.bind(2, static_cast<std::int64_t>(position));
    while (select.executeStep()) read_item_block(select, items);
  });
  return items;
}

std::optional<std::string> LabFile::frame(std::int64_t study, std::int64_t sample) {
  std::optional<std::string> png;
  connection_->read([&] {
    auto& select = connection_->statement("SELECT png FROM frames WHERE study_id = ? AND sample = ?");
    select.bind(1, study);
    select.bind(2, sample);
    if (select.executeStep()) png = select.getColumn(0).getString();
  });
  return png;
}

void LabFile::add_token(const TokenRow& token) {
  connection_->write([&] {
    auto& insert = connection_->statement("INSERT INTO tokens VALUES (?, ?, ?, ?, NULL)");
    insert.bind(1, token.digest);
    insert.bind(2, token.name);
    insert.bind(3, token.role);
    insert.bind(4, to_ms(token.created_at));
    insert.exec();
  });
}

void LabFile::revoke_token(const std::string& name, Time at) {
  connection_->write([&] {
    auto& update = connection_->statement("UPDATE tokens SET revoked_ms = ? WHERE name = ? AND revoked_ms IS NULL");
    update.bind(1, to_ms(at));
    update.bind(2, name);
    update.exec();
  });
}

std::vector<TokenRow> LabFile::tokens() {
  std::vector<TokenRow> rows;
  connection_->read([&] {
    auto& select = connection_->statement(
        "SELECT name, role, digest, created_ms FROM tokens WHERE revoked_ms IS NULL ORDER BY name");
    while (select.executeStep()) {
      rows.push_back({select.getColumn(0).getString(), select.getColumn(1).getString(), select.getColumn(2).getString(),
                      from_ms(select.getColumn(3))});
    }
  });
  return rows;
}

void LabFile::back_up(const std::filesystem::path& destination) {
  namespace fs = std::filesystem;
  if (fs::exists(destination)) {
    throw std::invalid_argument(fmt::format("{} exists already; name a new file.", destination.string()));
  }
  const fs::path draft = fmt::format("{}.{}.part", fs::absolute(destination).string(), gettid());
  try {
    // A reader of its own sees one moment of the file, and does not hold up the writer.
    const SQLite::Database reader(connection_->path().string(), SQLite::OPEN_READONLY);
    SQLite::Statement copy(reader, "VACUUM INTO ?");
    copy.bind(1, draft.string());
    copy.exec();
  } catch (const SQLite::Exception& error) {
    fs::remove(draft);
    throw std::runtime_error(fmt::format("Cannot write {}: {}.", destination.string(), error.what()));
  }
  sync_to_disk(draft);
  fs::rename(draft, destination);
  sync_to_disk(draft.parent_path());
}

}  // namespace leadline::db
