#include "orchestrator/api/json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "orchestrator/api/refusal.hpp"

namespace leadline {
namespace {

constexpr int kMaxNesting = 32;

// What nlohmann::json allocates, with malloc's overhead.
constexpr std::size_t kValueBytes = 16;
constexpr std::size_t kKeyBytes = 48;
constexpr std::size_t kContainerOrTextBytes = 48;

void check_size(std::string_view text, std::string_view source, std::size_t max_memory) {
  int depth = 0;
  std::size_t memory = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size() && depth <= kMaxNesting; ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (c == '"' && quoted) memory += kContainerOrTextBytes;
    if (quoted) continue;
    if (c == ',') memory += kValueBytes;
    if (c == ':') memory += kKeyBytes;
    if (c == '[' || c == '{') ++depth, memory += kContainerOrTextBytes + kValueBytes;
    if (c == ']' || c == '}') --depth;
  }
  if (depth > kMaxNesting) {
    throw std::invalid_argument(fmt::format("{} is nested more than {} deep.", source, kMaxNesting));
  }
  if (memory > max_memory) throw too_large(fmt::format("{} holds too many values; send it in smaller parts.", source));
}

}  // namespace

Json parse_json(std::string_view text, std::string_view source, std::size_t max_memory) {
  check_size(text, source, max_memory);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw std::invalid_argument(fmt::format("{} is not JSON: {:.200}.", source, what.substr(what.find(']') + 2)));
  }
}

std::string json_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace leadline
