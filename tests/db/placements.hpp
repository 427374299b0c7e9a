#pragma once

#include <csignal>
#include <functional>
#include <set>

#include <catch2/catch.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include "db/lab_file.hpp"
#include "tests/support/files.hpp"

namespace leadline::db {

namespace fs = std::filesystem;
using Catch::Contains;

inline constexpr Time kNoon(std::chrono::milliseconds(1'800'014'400'123));

/// `rows` placements, from this position of a log on.
inline Commit placements(std::int64_t position, std::int64_t rows = 1) {
  const auto write = [position](std::int64_t index, RowWriter& row) {
    row.set_text(log_column("kind"), "sample");
    row.set_integer(log_column("at_ms"), kNoon.time_since_epoch().count());
    row.set_integer(log_column("sample"), position + index + 1);
    row.set_text(log_column("reason"), std::string(200, 'r'));
  };
  return {position, rows, write, {.at = kNoon, .samples = rows}};
}

/// Adds to the study "cam", which is made if need be.
inline void add_placements(LabFile& file, int commits, std::int64_t rows_each = 1) {
  if (!file.study("cam")) file.add_study({.name = "cam", .kind = "calibration", .spec = "{}"});
  const StudyRow study = file.study("cam").value();
  for (int commit = 0; commit < commits; ++commit) {
    file.append(study.id, placements(study.samples + commit * rows_each, rows_each));
  }
}

inline void add_placements(const fs::path& path, int commits, std::int64_t rows_each = 1) {
  LabFile file(path);
  add_placements(file, commits, rows_each);
}

/// How many the log holds, which must agree with the summary.
inline std::int64_t placements_in(LabFile& file) {
  const StudyRow study = file.study("cam").value();
  CHECK(file.read_log(study.id, 0, INT64_MAX, [](const RowReader&) {}) == study.samples);
  return study.samples;
}

inline std::int64_t placements_in(const fs::path& path) {
  LabFile file(path);
  return placements_in(file);
}

/// Runs `work` in a process of its own, and returns its id.
inline pid_t start_process(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child != 0) return child;
  try {
    work();
    _exit(0);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    _exit(1);
  }
}

inline void kill_process(pid_t child) {
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

/// A process holds the file, does `work`, and is killed.
inline void crash_after(const fs::path& path, const std::function<void(LabFile&)>& work) {
  int status = 0;
  waitpid(start_process([&] {
            LabFile file(path);
            work(file);
            raise(SIGKILL);
          }),
          &status, 0);
  REQUIRE(WIFSIGNALED(status));
  REQUIRE(WTERMSIG(status) == SIGKILL);
}

inline std::set<std::string> names_in(const fs::path& folder) {
  std::set<std::string> names;
  for (const fs::path& path : fs::directory_iterator(folder)) names.insert(path.filename());
  return names;
}

/// The one file in `folder` whose name starts so and does not end in -wal.
inline fs::path only_file(const fs::path& folder, std::string_view start) {
  std::set<std::string> names = names_in(folder);
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(start) || name.ends_with("-wal"); });
  REQUIRE(names.size() == 1);
  return folder / *names.begin();
}

/// As `cp` does: into the file that is there.
inline void copy_over(const fs::path& from, const fs::path& to) {
  fs::copy_file(from, to, fs::copy_options::overwrite_existing);
}

/// What the first release left when it was killed in a trial of "left", which shares the robot "arm" with "right".
/// "gripper" waits in "waits", "lift" has paused "faults", "cart" was freed in "freed", and "cam" had a retake.
inline fs::path killed_release(const test::TempFolder& folder) {
  for (const std::string ending : {"", "-wal"}) {
    fs::copy_file(test::source("tests/stored/lab-1-killed.db" + ending), folder / ("lab.db" + ending));
    fs::permissions(folder / ("lab.db" + ending), fs::perms(0644));
  }
  return folder / "lab.db";
}

/// A folder, and the place of a lab file in it.
struct LabFolder {
  test::TempFolder folder;
  fs::path lab = folder / "lab.db";
  fs::path journal = folder / "lab.db-wal";
  fs::path backups = folder / "lab.db.backups";
  fs::path copy = folder / "copy.db";
};

}  // namespace leadline::db
