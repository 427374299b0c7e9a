#pragma once

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

#include <fmt/core.h>

namespace leadline::sensors {

/// Returns `parse(bytes)` of a regular file. Every std::invalid_argument on the way is made to name the file.
auto parse_file(const std::filesystem::path& path, std::size_t max_bytes, const auto& parse) {
  try {
    std::error_code error;
    const std::size_t size = std::filesystem::file_size(path, error);
    if (error) throw std::invalid_argument(error.message() + ".");
    if (size == 0) throw std::invalid_argument("The file is empty.");
    if (size > max_bytes)
      throw std::invalid_argument(fmt::format("The file is over {} MB, the limit.", max_bytes >> 20));
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
      throw std::invalid_argument("The file cannot be read; check its permissions.");
    }
    return parse(bytes);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace leadline::sensors
