#pragma once

#include <filesystem>

namespace leadline::db {

/// Makes the names in the folder of `path` survive a loss of power.
void sync_folder_of(const std::filesystem::path& path);

/// Gives the file a second name, replacing what has it, or copies it where links cannot be made.
void link_or_copy(const std::filesystem::path& from, const std::filesystem::path& to);

/// `path`, with a number before its ending if that is taken.
std::filesystem::path unused_name(const std::filesystem::path& path);

}  // namespace leadline::db
