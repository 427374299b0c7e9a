#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace leadline::test {

/// A new folder, removed with all that it holds on destruction.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }
  /// Returns the path of the file written.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

/// A path below the build folder, such as "leadline".
std::filesystem::path built(const std::filesystem::path& name);

/// A path below the project's root, such as "examples/textbook-camera.toml".
std::filesystem::path source(const std::filesystem::path& name);

/// Whether ../shared/data is there. It holds other people's measurements, which are no part of the project.
bool has_real_data();

/// A path below ../shared/data, for a test tagged [real-data]. Throws where it is absent, so that the test cannot
/// pass. With no such folder at all CTest reports it as skipped, unless LEADLINE_REQUIRE_DATA is set.
std::filesystem::path real_data(const std::filesystem::path& name);

}  // namespace leadline::test
