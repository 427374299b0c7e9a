#pragma once

#include <functional>
#include <string_view>

#include "orchestrator/api/json.hpp"

namespace leadline {

/// A kind of JSON file that users keep, and that every later release must open.
struct StoredFormat {
  const char* name;
  int version;
  const char* how_to_make;  ///< For whoever passes some other file.

  /// An object with `format` and `version`, to which the writer adds the rest.
  [[nodiscard]] Json stamp() const;

  /// Checks the stamp and calls `take`. Throws std::invalid_argument, naming `source`, for another format, a newer
  /// version, and whatever `take` finds missing, mistyped or invalid.
  void read(const Json& json, std::string_view source, const std::function<void(const Json&)>& take) const;
};

}  // namespace leadline
