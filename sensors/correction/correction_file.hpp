#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sensors/correction/correction.hpp"

namespace leadline::sensors {

/// The text of a correction file, as docs/correction-file.md describes it.
std::string correction_json(const Correction& correction);

/// The table alone, as CSV with one header line and nothing but numbers below it.
std::string correction_csv(const Correction& correction);

/// Throws std::invalid_argument, naming the field, for anything but a sound correction of a known version.
Correction parse_correction(std::string_view json);

/// The same from a file, which errors name.
Correction load_correction(const std::filesystem::path& path);

}  // namespace leadline::sensors
