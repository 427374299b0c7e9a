#pragma once

#include <cstdint>
#include <filesystem>

// Copies of a lab file. Each is one file, readable by its owner alone, that appears whole or not at all.
namespace leadline::db {

/// Copies one moment of the lab file, whether or not a process holds it, and without migrating it.
/// Throws std::invalid_argument where `destination` exists.
void back_up(const std::filesystem::path& lab_file, const std::filesystem::path& destination);

struct Restored {
  std::int64_t studies = 0;
  std::int64_t samples = 0;
  std::filesystem::path replaced;  ///< Where the lab file of before is kept. Empty if there was none.
};

/// Checks the backup, and puts a copy of it in the lab file's place in one step.
/// Throws Held, or std::invalid_argument for a backup that is foreign, newer or damaged, and has then changed nothing.
Restored restore(const std::filesystem::path& backup, const std::filesystem::path& lab_file);

}  // namespace leadline::db
