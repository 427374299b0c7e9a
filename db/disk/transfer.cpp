#include "db/disk/transfer.hpp"

#include <fmt/core.h>

#include "db/disk/draft_file.hpp"

namespace leadline::db {

namespace fs = std::filesystem;

void sync_folder_of(const fs::path& path) {
  // Some file systems cannot sync a folder. SQLite goes on there too.
  if (const OpenFile folder(fs::absolute(path).parent_path(), O_RDONLY); folder) fsync(folder.descriptor());
}

void link_or_copy(const fs::path& from, const fs::path& to) try {
  constexpr std::size_t kBlockBytes = 1 << 20;
  unlink(to.c_str());
  if (link(from.c_str(), to.c_str()) != 0) {
    const OpenFile source(from, O_RDONLY);
    check_errno(static_cast<bool>(source));
    DraftFile copy(to);
    for (std::int64_t offset = 0; offset < source.size(); offset += kBlockBytes) {
      copy.append(source.read(offset, kBlockBytes));
    }
    copy.publish();
  }
  sync_folder_of(to);
} catch (const std::system_error& error) {
  throw std::runtime_error(
      fmt::format("Cannot copy {} to {}: {}.", from.string(), to.string(), error.code().message()));
}

fs::path unused_name(const fs::path& path) {
  fs::path name = path;
  for (int number = 2; fs::exists(name); ++number) {
    name.replace_filename(fmt::format("{}_{}{}", path.stem().string(), number, path.extension().string()));
  }
  return name;
}

}  // namespace leadline::db
