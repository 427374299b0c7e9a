#pragma once

#include <filesystem>
#include <stdexcept>
#include <string_view>

namespace SQLite {
class Exception;
}

namespace leadline::db {

/// Another process holds the lab file.
struct Held : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A write found no room. Nothing of it was stored.
struct DiskFull : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The lab file or its journal was moved, deleted or replaced while it was held. Its holder takes no more writes.
struct Displaced : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The file is foreign, newer, damaged or read-only.
struct Unusable : std::invalid_argument {
  Unusable(const std::filesystem::path& path, std::string_view problem);
};

struct NameTaken : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Unusable damaged(const std::filesystem::path& path);
Unusable read_only(const std::filesystem::path& path);
DiskFull no_room(const std::filesystem::path& path);

bool lacks_room(const SQLite::Exception& error, const std::filesystem::path& path);
/// Throws what SQLite's failure on the file at `path` means to a user.
[[noreturn]] void explain(const SQLite::Exception& error, const std::filesystem::path& path);

}  // namespace leadline::db
