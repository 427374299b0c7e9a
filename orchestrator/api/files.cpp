#include "orchestrator/api/files.hpp"

#include <array>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <system_error>

#include <fmt/core.h>

#include "db/disk/draft_file.hpp"

namespace leadline {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::string failure(std::string_view verb, const std::filesystem::path& path, int cause = errno) {
  return fmt::format("Cannot {} {}: {}.", verb, path.string(), std::generic_category().message(cause));
}

bool put(std::string_view bytes, const File& file) {
  return std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() && std::fflush(file.get()) == 0;
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw std::invalid_argument(failure("read", path));
  const auto check_size = [&](std::size_t size) {
    if (size <= max_bytes) return;
    throw std::invalid_argument(fmt::format("{} is over the limit of {} MB.", path.string(), max_bytes >> 20));
  };
  std::string bytes;
  if (std::filesystem::is_regular_file(path)) {  // A pipe has no size in advance.
    check_size(std::filesystem::file_size(path));
    bytes.reserve(std::filesystem::file_size(path));
  }
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    check_size(bytes.append(block.data(), count).size());
  }
  if (std::ferror(file.get()) != 0) throw std::invalid_argument(failure("read", path));
  return bytes;
}

void write_file(const std::filesystem::path& path, std::string_view bytes, Readers readers) {
  namespace fs = std::filesystem;
  if (fs::exists(path) && !fs::is_regular_file(path)) {  // A pipe or a device, such as /dev/null, is never replaced.
    const File stream(std::fopen(path.c_str(), "wbe"), std::fclose);
    if (!stream || !put(bytes, stream)) throw std::invalid_argument(failure("write", path));
    return;
  }
  if (fs::is_symlink(path) && fs::exists(path)) return write_file(fs::canonical(path), bytes, readers);
  try {
    db::DraftFile draft(path, readers == Readers::kOwner ? 0600 : 0666);
    draft.append(bytes);
    draft.publish();
  } catch (const std::system_error& error) {
    const int cause = error.code().value();
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == EIO) {
      throw std::runtime_error(failure("write", path, cause));
    }
    throw std::invalid_argument(failure("write", path, cause));
  }
}

}  // namespace leadline
