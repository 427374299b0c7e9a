#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace leadline {

/// Throws std::invalid_argument, naming the file, when it cannot be read or is larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

enum class Readers { kAnyone, kOwner };

/// Replaces the file in one step: after a crash or on a full disk it holds the old bytes or the new, and no
/// part of the new is left lying about.
void write_file(const std::filesystem::path& path, std::string_view bytes, Readers readers = Readers::kAnyone);

}  // namespace leadline
