#include "db/lab_file.hpp"

#include <map>
#include <numeric>
#include <thread>

#include <SQLiteCpp/SQLiteCpp.h>

#include "db/schema.hpp"
#include "tests/db/placements.hpp"

namespace leadline::db {
namespace {

std::int64_t add_camera(LabFile& file) { return file.add_study({.name = "cam", .kind = "calibration", .spec = "{}"}); }

void check_refused_untouched(const fs::path& path, const std::string& cause) {
  const std::string before = test::read_file(path);
  CHECK_THROWS_WITH(LabFile(path), Contains(cause) && Contains(path.string()));
  CHECK(test::read_file(path) == before);
}

}  // namespace

TEST_CASE_METHOD(LabFolder, "A log reads back as written, and its summary and views follow it") {
  const std::string who = "'; DROP TABLE log; --";
  const std::vector<std::string> kinds = {"request", "sample", "sample", "withdrawal"};
  const auto write = [&](std::int64_t index, RowWriter& row) {
    row.set_text(log_column("kind"), kinds[index]);
    row.set_integer(log_column("at_ms"), kNoon.time_since_epoch().count());
    row.set_text(log_column("who"), who);
    if (index == 0) row.set_real(log_column("distance_mm"), 0);
    if (index > 0) row.set_integer(log_column("sample"), index == 2 ? 2 : 1);
  };
  const Result result{"{}", std::string("a\0b", 3)};
  const RobotRow robot{.name = "arm", .faults = 2, .waiting_study = "cam", .waiting_reason = "Check it."};
  {
    LabFile file(lab);
    file.append(add_camera(file), {0, 4, write, {kNoon, 1, "finished", "pass", "0123"}, {.result = &result}, {robot}});
  }
  LabFile file(lab);
  const StudyRow study = file.study("cam").value();
  std::vector<std::string> read;
  file.read_log(study.id, 0, 10, [&](const RowReader& row) {
    CHECK(row.text(log_column("who")) == who);
    CHECK(row.has(log_column("distance_mm")) == read.empty());
    read.emplace_back(row.text(log_column("kind")));
  });
  CHECK(read == kinds);
  CHECK(file.read_log(study.id, 1, 2, [](const RowReader& row) { CHECK(row.text(log_column("kind")) == "sample"); }) ==
        2);
  CHECK(std::tie(study.samples, study.state, study.verdict, study.camera) == std::tuple(1, "finished", "pass", "0123"));
  CHECK(file.result_product(study.id, 3) == result.product);
  CHECK(file.robots() == std::vector{robot});
  CHECK(file.studies_worked_on_by(who) == std::vector<std::string>{"cam"});

  SQLite::Database reader(lab, SQLite::OPEN_READWRITE);
  CHECK(reader.execAndGet("SELECT group_concat(withdrawn) FROM samples").getString() == "1,0");
  CHECK(reader.execAndGet("SELECT at FROM requests").getString() == "2027-01-15T12:00:00.123Z");
  CHECK_THROWS_WITH(reader.exec("DELETE FROM log"), Contains("append-only"));
  CHECK_THROWS_WITH(reader.exec("DELETE FROM results"), Contains("as issued"));
}

TEST_CASE("A write that fails part-way stores nothing") {
  LabFile file({});
  const std::int64_t study = add_camera(file);
  file.append(study, placements(2));
  CHECK_THROWS(file.append(study, placements(1, 2)));
  CHECK(placements_in(file) == 1);
}

TEST_CASE("Items that span several blocks come back whole") {
  LabFile file({});
  Items items{.features = std::vector<float>(3000 * 1000)};
  std::iota(items.features.begin(), items.features.end(), 0.F);
  for (int row = 0; row < 3000; ++row) items.ids.push_back("\"é" + std::to_string(row));
  const std::int64_t study = add_camera(file);
  Commit commit = placements(0);
  commit.attachments.items = &items;
  file.append(study, commit);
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

TEST_CASE_METHOD(LabFolder, "The first release's robots, retakes and unsaved journal come through the migration") {
  LabFile file(killed_release(folder));
  std::map<std::string, std::int64_t> samples;
  for (const StudyRow& study : file.studies()) samples[study.name] = study.samples;
  CHECK(samples == decltype(samples){{"cam", 3}, {"faults", 0}, {"freed", 5}, {"waits", 0}, {"left", 3}, {"right", 2}});

  const std::vector<RobotRow> robots = file.robots();
  REQUIRE(robots.size() == 3);
  CHECK(robots[0] == RobotRow{.name = "arm", .trial_study = "left", .trial_request = 4});
  CHECK(std::tie(robots[1].name, robots[1].waiting_study, robots[1].trial_study) == std::tuple("gripper", "waits", ""));
  CHECK_THAT(robots[1].waiting_reason, Contains("check gripper"));
  CHECK(std::tie(robots[2].name, robots[2].waiting_study) == std::tuple("lift", "faults"));

  std::vector<std::int64_t> retaken;
  file.read_log(file.study("cam")->id, 0, 100, [&](const RowReader& row) {
    if (row.has(log_column("retake_of"))) retaken.push_back(row.integer(log_column("retake_of")));
  });
  CHECK(retaken == std::vector<std::int64_t>{2});
}

TEST_CASE("A migration killed at any moment leaves the old version or the new, whole") {
  std::vector<const char*> scripts(migrations().begin(), migrations().end());
  scripts.push_back("ALTER TABLE log RENAME TO old_log; CREATE TABLE log AS SELECT *, 1 AS added FROM old_log");
  const test::TempFolder folder;
  add_placements(folder / "old.db", 1, 5000);
  for (int kill_after_ms = 0; kill_after_ms < 20; ++kill_after_ms) {
    const fs::path path = folder / (std::to_string(kill_after_ms) + ".db");
    fs::copy_file(folder / "old.db", path);
    const pid_t child = start_process([&] {
      SQLite::Database database(path, SQLite::OPEN_READWRITE);
      migrate(database, scripts);
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(kill_after_ms));
    kill_process(child);

    SQLite::Database database(path, SQLite::OPEN_READWRITE);
    migrate(database, scripts);
    CHECK(database.execAndGet("SELECT sum(added) FROM log").getInt() == 5000);
    CHECK(database.execAndGet("PRAGMA user_version").getUInt() == scripts.size());
  }
}

}  // namespace leadline::db
