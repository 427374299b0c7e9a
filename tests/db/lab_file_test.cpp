#include "db/lab_file.hpp"

#include <csignal>
#include <numeric>
#include <thread>

#include <SQLiteCpp/SQLiteCpp.h>
#include <catch2/catch.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include "db/schema.hpp"
#include "tests/support/files.hpp"

namespace leadline::db {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;

constexpr Time kNoon(std::chrono::milliseconds(1'800'014'400'123));

Entry placement(std::int64_t sample) {
  return {.kind = Kind::kSample,
          .at = kNoon,
          .who = "operator-1",
          .sample = sample,
          .true_mm = 0.0,
          .reading_mm = 1003.5,
          .readings = 30,
          .camera = "0123"};
}

std::int64_t add_camera(LabFile& file) { return file.add_study({.name = "cam", .kind = "calibration", .spec = "{}"}); }

std::vector<Entry> log_of(LabFile& file, std::int64_t study) {
  std::vector<Entry> entries;
  file.read_log(study, [&](Entry entry) { entries.push_back(std::move(entry)); });
  return entries;
}

void check_refused_untouched(const fs::path& path, const std::string& cause) {
  const std::string before = test::read_file(path);
  CHECK_THROWS_WITH(LabFile(path), Contains(cause) && Contains(path.string()));
  CHECK(test::read_file(path) == before);
}

}  // namespace

TEST_CASE("A log reads back as written, and its summary and views follow it") {
  const test::TempFolder folder;
  const std::vector<Entry> entries = {
      {.kind = Kind::kRequest,
       .at = kNoon,
       .who = "'; DROP TABLE log; --",
       .robot = true,
       .key = "k",
       .request = 1,
       .purpose = "learn",
       .distance_mm = 0.0,
       .rule = "auto",
       .score = 0.25,
       .samples_seen = 3,
       .expires_at = kNoon},
      placement(1),
      placement(2),
      {.kind = Kind::kSample, .at = kNoon, .sample = 3, .outcome = Outcome::kSkipped},
      {.kind = Kind::kWithdrawal, .at = kNoon, .sample = 1},
      {.kind = Kind::kFinished, .at = kNoon, .verdict = "pass", .reason = "Done.", .detail = "{}"}};
  {
    LabFile file(folder / "lab.db");
    file.append(add_camera(file), 0, entries);
  }
  LabFile file(folder / "lab.db");
  const StudyRow study = file.study("cam").value();
  CHECK(log_of(file, study.id) == entries);
  CHECK(study.samples == 1);
  CHECK(study.state == State::kFinished);
  CHECK(study.verdict == "pass");
  CHECK(study.camera == "0123");

  SQLite::Database reader(folder / "lab.db", SQLite::OPEN_READWRITE);
  CHECK(reader.execAndGet("SELECT group_concat(withdrawn) FROM samples").getString() == "1,0,0");
  CHECK(reader.execAndGet("SELECT at FROM requests").getString() == "2027-01-15T12:00:00.123Z");
  CHECK_THROWS_WITH(reader.exec("DELETE FROM log"), Contains("append-only"));
}

TEST_CASE("A write that fails part-way stores nothing") {
  LabFile file({});
  const std::int64_t study = add_camera(file);
  file.append(study, 2, std::vector{placement(3)});
  CHECK_THROWS(file.append(study, 1, std::vector{placement(1), placement(2)}));
  CHECK(log_of(file, study).size() == 1);
  CHECK(file.study("cam")->samples == 1);
}

TEST_CASE("Items that span several blocks come back whole") {
  LabFile file({});
  Items items{.features = std::vector<float>(3000 * 1000)};
  std::iota(items.features.begin(), items.features.end(), 0.F);
  for (int row = 0; row < 3000; ++row) items.ids.push_back("\"é" + std::to_string(row));
  const std::int64_t study = add_camera(file);
  file.append(study, 0, std::vector{Entry{.kind = Kind::kItems}}, {.items = &items});
  const Items stored = file.items(study, 0);
  CHECK((stored.ids == items.ids && stored.features == items.features));
  CHECK(stored.images.empty());
}

TEST_CASE("A foreign, newer or truncated file is refused untouched") {
  const test::TempFolder folder;
  check_refused_untouched(folder.write("notes.txt", "true_mm,reading_mm\n"), "not a Leadline lab file");
  SQLite::Database(folder / "other.db", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec("CREATE TABLE t (x)");
  check_refused_untouched(folder / "other.db", "not a Leadline lab file");

  {
    LabFile file(folder / "lab.db");
    add_camera(file);
  }
  const std::string whole = test::read_file(folder / "lab.db");
  check_refused_untouched(folder.write("half.db", whole.substr(0, 8192)), "damaged");
  check_refused_untouched(folder.write("nearly.db", whole.substr(0, whole.size() - 10)), "damaged");

  SQLite::Database(folder / "lab.db", SQLite::OPEN_READWRITE).exec("PRAGMA user_version = 99");
  check_refused_untouched(folder / "lab.db", "newer Leadline");
}

TEST_CASE("A read-only lab file is refused by name") {
  const test::TempFolder folder;
  {
    const LabFile file(folder / "lab.db");
  }
  fs::permissions(folder.path(), fs::perms(0755));
  fs::permissions(folder / "lab.db", fs::perms(0444));
  const bool root = geteuid() == 0;  // Permissions do not bind root.
  if (root) REQUIRE(seteuid(65534) == 0);
  check_refused_untouched(folder / "lab.db", "read-only");
  if (root) REQUIRE(seteuid(0) == 0);
}

TEST_CASE("One holder at a time, by whichever path") {
  const test::TempFolder folder;
  const LabFile file(folder / "lab.db");
  fs::create_symlink(folder / "lab.db", folder / "link.db");
  CHECK_THROWS_AS(LabFile(folder / "link.db"), Held);
}

TEST_CASE("A backup of a live file opens, and replaces nothing") {
  const test::TempFolder folder;
  LabFile file(folder / "lab.db");
  file.append(add_camera(file), 0, std::vector{placement(1)});
  file.back_up(folder / "copy.db");
  CHECK_THROWS_WITH(file.back_up(folder / "copy.db"), Contains("exists"));
  LabFile copy(folder / "copy.db");
  CHECK(log_of(copy, 1) == std::vector{placement(1)});
}

TEST_CASE("A migration killed at any moment leaves the old version or the new, whole") {
  std::vector<const char*> scripts(migrations().begin(), migrations().end());
  scripts.push_back("ALTER TABLE log RENAME TO old_log; CREATE TABLE log AS SELECT *, 1 AS added FROM old_log");
  const test::TempFolder folder;
  {
    LabFile file(folder / "old.db");
    file.append(add_camera(file), 0, std::vector(20'000, placement(1)));
  }
  for (int kill_after_ms = 0; kill_after_ms < 20; ++kill_after_ms) {
    const fs::path path = folder / (std::to_string(kill_after_ms) + ".db");
    fs::copy_file(folder / "old.db", path);
    const pid_t child = fork();
    if (child == 0) {
      SQLite::Database database(path, SQLite::OPEN_READWRITE);
      migrate(database, scripts);
      _exit(0);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(kill_after_ms));
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);

    SQLite::Database database(path, SQLite::OPEN_READWRITE);
    migrate(database, scripts);
    CHECK(database.execAndGet("SELECT sum(added) FROM log").getInt() == 20'000);
    CHECK(database.execAndGet("PRAGMA user_version").getUInt() == scripts.size());
  }
}

}  // namespace leadline::db
