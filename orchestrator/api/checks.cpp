#include "orchestrator/api/checks.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <stdexcept>
#include <utility>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

namespace leadline {
namespace {

constexpr std::size_t kMaxTextBytes = 4096;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const bool differs = std::tolower(letter) != std::tolower(static_cast<unsigned char>(to[i - 1]));
      diagonal = std::exchange(row[i], std::min({diagonal + (differs ? 1 : 0), row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

void reject(std::string_view key, std::string_view problem) {
  throw std::invalid_argument(fmt::format("`{}` {}.", key, problem));
}

void check_range(std::string_view key, double value, double min, double max) {
  if (!(value >= min)) reject(key, fmt::format("must be at least {}, not {}", min, value));
  if (value > max) reject(key, fmt::format("must be at most {}, not {}", max, value));
}

std::string required(std::string_view key, const std::string& text) {
  if (text.empty()) reject(key, "is missing");
  return text;
}

std::string one_of(std::string_view key, const std::string& text, std::span<const std::string> choices) {
  if (std::ranges::count(choices, text) > 0) return text;
  throw std::invalid_argument(fmt::format("`{}` cannot be \"{:.60}\"; {}", key, text, suggest(text, choices)));
}

void check_text(std::string_view key, std::string_view text) {
  if (text.size() > kMaxTextBytes) reject(key, fmt::format("must be at most {} bytes long", kMaxTextBytes));
  if (text.find('\0') != std::string::npos) reject(key, "must not hold a NUL character");
  namespace utf = boost::locale::utf;
  for (const char* next = text.begin(); next != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.end()))) reject(key, "must be UTF-8");
  }
}

void check_name(const std::string& name) {
  const auto letter_or_digit = [](unsigned char c) { return c < 128 && std::isalnum(c) != 0; };
  const auto plain = [&](char c) { return letter_or_digit(c) || c == '-' || c == '_' || c == '.'; };
  if (required("name", name).size() > 64 || !letter_or_digit(name.front()) || !std::ranges::all_of(name, plain)) {
    reject("name", "must be 1 to 64 letters, digits, '-', '_' and '.', and start with a letter or digit");
  }
}

std::string suggest(std::string_view word, std::span<const std::string> choices) {
  if (choices.empty()) return "leave it out.";
  word = word.substr(0, 64);
  const auto distance = [&](std::string_view choice) {
    return word.size() > 2 && choice.starts_with(word) ? 1 : edit_distance(word, choice);
  };
  const std::string& nearest = *std::ranges::min_element(choices, {}, distance);
  if (distance(nearest) <= 1 + nearest.size() / 4) return fmt::format("did you mean `{}`?", nearest);
  const auto first = choices.first(std::min<std::size_t>(choices.size(), 16));
  return fmt::format("use one of {}{}", fmt::join(first, ", "), first.size() < choices.size() ? ", …" : ".");
}

}  // namespace leadline
