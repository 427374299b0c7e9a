#include "orchestrator/service/wire.hpp"

#include <cctype>
#include <charconv>

#include <fmt/core.h>

namespace leadline {
namespace {

constexpr std::string_view kRoot = "/v1/";

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool plain = (c < 128 && std::isalnum(c) != 0) || kept.find(static_cast<char>(c)) != std::string_view::npos;
    encoded += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = text[i] == '+' ? ' ' : text[i];
    if (text[i] == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
        throw std::invalid_argument("The URL has a % without two hexadecimal digits after it.");
      }
      i += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

/// A query holds only text. These parameters are numbers or flags, and the rest stay text even where they look like
/// one.
Json typed(const std::string& key, const std::string& value) {
  if (key != "offset" && key != "limit" && key != "sample" && key != "held_out") return value;
  const bool scalar = value.size() < 32 && Json::accept(value);
  return scalar ? Json::parse(value) : Json(value);
}

}  // namespace

Target parse_target(std::string_view target) {
  if (!target.starts_with(kRoot)) throw not_found("Every call is under /v1/.");
  const std::size_t mark = std::min(target.find('?'), target.size());
  Target parsed{percent_decoded(target.substr(kRoot.size(), mark - kRoot.size()))};
  for (std::size_t start = mark + 1; start < target.size();) {
    const std::string_view pair = target.substr(start, target.find('&', start) - start);
    const std::size_t equals = pair.find('=');
    const std::string key = percent_decoded(pair.substr(0, equals));
    if (!key.empty())
      parsed.query[key] = typed(key, equals < pair.size() ? percent_decoded(pair.substr(equals + 1)) : "");
    start += pair.size() + 1;
  }
  return parsed;
}

std::string format_target(const Target& target) {
  std::string text = std::string(kRoot) + percent_encoded(target.path, "/-_.");
  char separator = '?';
  for (const auto& [key, value] : target.query.items()) {
    text += std::exchange(separator, '&') + key + "=" +
            percent_encoded(value.is_string() ? value.get<std::string>() : value.dump(), "-_.");
  }
  return text;
}

std::string json_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json error_json(const Refusal& refusal) { return {{"error", {{"code", refusal.code}, {"message", refusal.what()}}}}; }

}  // namespace leadline
