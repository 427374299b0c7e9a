#pragma once

#include <cstdint>
#include <filesystem>

#include "db/failures.hpp"

namespace leadline::db {

struct Restored {
  std::int64_t studies = 0;
  std::int64_t samples = 0;
  std::filesystem::path replaced;  ///< Where the lab file of before is kept. Empty if there was none.
};

/// Checks the backup, and puts a copy of it in the lab file's place in one step.
/// Throws Held, or Unusable for a backup that is foreign, newer or damaged, and has then changed nothing.
Restored restore(const std::filesystem::path& backup, const std::filesystem::path& lab_file);

/// Makes the folders above a lab file that are missing, for their owner alone. Opening the file reports a failure.
void make_folders_for(const std::filesystem::path& lab_file);

}  // namespace leadline::db
