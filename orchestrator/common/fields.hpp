#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "orchestrator/common/json.hpp"

namespace leadline {

/// Bad input in one field, such as `range.min_mm`, so that the reader of a file can add the line.
struct BadField : std::invalid_argument {
  BadField(std::string path, const std::string& message) : std::invalid_argument(message), field(std::move(path)) {}
  std::string field;
};

/// Checked reading of one JSON object from a user. A null counts as absent. Every failure is a BadField.
class Fields {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// Refuses a key that is in neither list, suggesting the nearest. `object` must outlive this.
  Fields(const Json& object, std::string path, Names known, Names also_known = {});

  /// The object at `key`, which is empty if absent.
  Fields table(std::string_view key, Names known, Names also_known = {}) const;

  bool has(std::string_view key) const { return find(key) != nullptr; }
  const Json* find(std::string_view key) const;
  const Json& required(std::string_view key) const;

  /// These throw where the key is absent and there is no fallback. Bounds are inclusive.
  double number(std::string_view key, double min, double max, std::optional<double> fallback = {}) const;
  std::int64_t whole(std::string_view key, std::int64_t min, std::int64_t max,
                     std::optional<std::int64_t> fallback = {}) const;
  std::string text(std::string_view key, const std::optional<std::string>& fallback = {}) const;
  /// Text, or a whole number as text: ids and class names are often typed without quotes.
  std::string name(std::string_view key, const std::optional<std::string>& fallback = {}) const;
  std::string choice(std::string_view key, Names choices, const std::optional<std::string>& fallback = {}) const;
  bool flag(std::string_view key, bool fallback = false) const;

  /// These are empty where the key is absent.
  std::optional<double> optional_number(std::string_view key, double min, double max) const;
  std::vector<double> numbers(std::string_view key, double min, double max) const;
  std::vector<std::string> names(std::string_view key) const;

  /// Throws "`path.key` `problem`."
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const;

 private:
  std::string path_of(std::string_view key) const;
  const Json& list(std::string_view key) const;
  double as_number(const Json& value, std::string_view key, double min, double max) const;
  std::string as_name(const Json& value, std::string_view key) const;

  const Json* object_;
  std::string path_;
};

/// "did you mean `x`?" where one of `choices` is near `word`, else "use one of a, b, c."
std::string suggest(std::string_view word, std::span<const std::string_view> choices);

/// Parses users' JSON, refusing deep nesting. `source` names it in messages.
Json parse_json(std::string_view text, std::string_view source);

}  // namespace leadline
