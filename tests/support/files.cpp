#include "tests/support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include <fmt/core.h>

namespace leadline::test {

namespace fs = std::filesystem;

TempFolder::TempFolder() {
  std::string pattern = fs::temp_directory_path() / "leadline-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempFolder::write(const fs::path& name, std::string_view bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

fs::path built(const fs::path& name) { return fs::read_symlink("/proc/self/exe").parent_path() / name; }

fs::path source(const fs::path& name) { return (built(LEADLINE_SOURCE_FROM_BUILD) / name).lexically_normal(); }

bool has_real_data() { return fs::exists(source("../shared/data")); }

fs::path real_data(const fs::path& name) {
  fs::path file = source("../shared/data" / name);
  if (fs::exists(file)) return file;
  const bool skipped = !has_real_data() && std::getenv("LEADLINE_REQUIRE_DATA") == nullptr;
  throw std::runtime_error(fmt::format("{}{} is absent.", skipped ? "SKIPPED-FOR-DATA: " : "", file.string()));
}

}  // namespace leadline::test
