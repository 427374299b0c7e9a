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
// Its error quotes all that it has read since the last text or number began, in several copies.
constexpr std::size_t kQuotedBytes = 8;
constexpr std::size_t kQuotedControlBytes = 32;  // Spelt as <U+000A>.

bool is_digit(char c) { return c >= '0' && c <= '9'; }

void check_size(std::string_view text, std::string_view source, std::size_t max_memory) {
  int depth = 0;
  std::size_t memory = 0;
  std::size_t error_memory = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size() && depth <= kMaxNesting && error_memory <= max_memory; ++i) {
    const char c = text[i];
    const bool begins = !quoted && (c == '"' || (is_digit(c) && i > 0 && !is_digit(text[i - 1])));
    error_memory =
        (begins ? 0 : error_memory) + (static_cast<unsigned char>(c) < ' ' ? kQuotedControlBytes : kQuotedBytes);
    if (c == '\\') ++i, error_memory += kQuotedBytes;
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
  if (error_memory > max_memory) throw too_large(fmt::format("{} holds a text or a gap that is too long.", source));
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
