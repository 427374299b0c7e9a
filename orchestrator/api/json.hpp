#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace leadline {

using Json = nlohmann::json;

/// Parses users' JSON, which `source` names in messages. Refuses deep nesting, and text whose values would take more
/// than `max_memory` bytes once parsed.
Json parse_json(std::string_view text, std::string_view source, std::size_t max_memory = std::size_t{4} << 30);

/// Never throws: bytes that are not UTF-8, which an error may quote, are replaced.
std::string json_text(const Json& json);

}  // namespace leadline
