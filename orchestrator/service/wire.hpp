#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "orchestrator/api/operations.hpp"

// How calls and replies are spelt in HTTP.
namespace leadline {

inline constexpr std::size_t kMaxJsonBodyBytes = std::size_t{32} << 20;

struct Target {
  std::string path;  ///< Below /v1/.
  Json query;
};

/// Throws a 404 Refusal outside /v1/.
Target parse_target(std::string_view target);
std::string format_target(const Target& target);

/// Never throws: bytes that are not UTF-8, which an error may quote, are replaced.
std::string json_text(const Json& json);

Json error_json(const Refusal& refusal);

}  // namespace leadline
