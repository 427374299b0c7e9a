#pragma once

#include <functional>
#include <stdexcept>
#include <string_view>

#include "orchestrator/api/codec.hpp"

namespace leadline {

/// A kind of JSON file that users keep, and that every later release must open. It holds the fields of a plain struct,
/// beside `format` and `version`. A field that a later release adds must be one that may be left out.
struct StoredFormat {
  const char* name;
  int version;
  const char* how_to_make;  ///< For whoever passes some other file.

  template <api::Record Contents>
  api::Document write(const Contents& contents) const {
    return stamped(api::to_json(contents));
  }

  /// Returns `build(contents)`. Throws std::invalid_argument, naming `source`, for another format, a newer version,
  /// a field that is missing or mistyped, and the std::invalid_argument that `build` throws.
  template <api::Record Contents, class Build = std::identity>
  auto read(const api::Document& file, std::string_view source, Build build = {}) const {
    const Json json = parse(file, source);
    try {
      return build(api::from_json<Contents>(json, api::Reading::kFile));
    } catch (const std::invalid_argument& error) {
      reject_damaged(source, error.what());
    }
  }

 private:
  api::Document stamped(Json contents) const;
  Json parse(const api::Document& file, std::string_view source) const;
  [[noreturn]] static void reject_damaged(std::string_view source, std::string_view problem);
};

}  // namespace leadline
