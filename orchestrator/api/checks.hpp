#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Checks of users' values. Each throws std::invalid_argument, naming the key.
namespace leadline {

/// Throws "`key` `problem`."
[[noreturn]] void reject(std::string_view key, std::string_view problem);

/// Bounds are inclusive, and NaN is within none.
void check_range(std::string_view key, double value, double min, double max);

/// These return the value, once checked.
template <class Number>
Number within(std::string_view key, Number value, double min, double max) {
  check_range(key, static_cast<double>(value), min, max);
  return value;
}

template <class Number>
std::optional<Number> within(std::string_view key, std::optional<Number> value, double min, double max) {
  if (value) within(key, *value, min, max);
  return value;
}

template <class Number>
const std::vector<Number>& within(std::string_view key, const std::vector<Number>& values, double min, double max) {
  for (const Number value : values) within(key, value, min, max);
  return values;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass fields, and lists can be long.
}

template <class Value>
const Value& required(std::string_view key, const std::optional<Value>& value) {
  if (!value) reject(key, "is missing");
  return *value;
}

std::string required(std::string_view key, const std::string& text);

std::string one_of(std::string_view key, const std::string& text, std::span<const std::string> choices);

/// Short enough, UTF-8, and without NUL.
void check_text(std::string_view key, std::string_view text);

/// A study's or a token's name must fit in a URL and a file name as it is.
void check_name(const std::string& name);

/// "did you mean `x`?" where one of `choices` is near `word`, else "use one of a, b, c."
std::string suggest(std::string_view word, std::span<const std::string> choices);

}  // namespace leadline
