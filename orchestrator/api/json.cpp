#include "orchestrator/api/checks.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace leadline {
namespace {

constexpr std::size_t kMaxTextBytes = 4096;
constexpr int kMaxNesting = 32;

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

std::string shown(const Json& value) {
  if (value.is_structured()) return value.is_array() ? "a list" : "a table";
  if (value.is_number()) return fmt::format("{}", value.get<double>());
  return fmt::format("{:.60}", value.dump(-1, ' ', true, Json::error_handler_t::replace));
}

bool nested_too_deep(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size() && depth <= kMaxNesting; ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (!quoted) {
      depth += static_cast<int>(text[i] == '[' || text[i] == '{') - static_cast<int>(text[i] == ']' || text[i] == '}');
    }
  }
  return depth > kMaxNesting;
}

}  // namespace

std::string suggest(std::string_view word, std::span<const std::string_view> choices) {
  if (choices.empty()) return "leave it out.";
  word = word.substr(0, 64);
  const auto distance = [&](std::string_view choice) {
    return word.size() > 2 && choice.starts_with(word) ? 1 : edit_distance(word, choice);
  };
  const std::string_view nearest = *std::ranges::min_element(choices, {}, distance);
  if (distance(nearest) <= 1 + nearest.size() / 4) return fmt::format("did you mean `{}`?", nearest);
  const auto first = choices.first(std::min<std::size_t>(choices.size(), 16));
  return fmt::format("use one of {}{}", fmt::join(first, ", "), first.size() < choices.size() ? ", …" : ".");
}

Json parse_json(std::string_view text, std::string_view source) {
  if (nested_too_deep(text)) {
    throw std::invalid_argument(fmt::format("{} is nested more than {} deep.", source, kMaxNesting));
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw std::invalid_argument(fmt::format("{} is not JSON: {:.200}.", source, what.substr(what.find(']') + 2)));
  }
}

Fields::Fields(const Json& object, std::string path, Names known, Names also_known)
    : object_(&object), path_(std::move(path)) {
  if (object.is_null()) return;
  if (!object.is_object()) {
    const std::string what = path_.empty() ? "The input" : "`" + path_ + "`";
    throw BadField(path_, fmt::format("{} must be a table of keys and values, not {}.", what, shown(object)));
  }
  for (auto field = object.begin(); field != object.end(); ++field) {
    if (std::ranges::count(known, field.key()) + std::ranges::count(also_known, field.key()) > 0) continue;
    std::vector<std::string_view> all(known);
    all.insert(all.end(), also_known);
    throw BadField(path_of(field.key()),
                   fmt::format("Unknown key `{:.80}`; {}", path_of(field.key()), suggest(field.key(), all)));
  }
}

Fields Fields::table(std::string_view key, Names known, Names also_known) const {
  static const Json absent;
  return {has(key) ? *find(key) : absent, path_of(key), known, also_known};
}

const Json* Fields::find(std::string_view key) const {
  const auto field = object_->find(key);
  return field == object_->end() || field->is_null() ? nullptr : &*field;
}

const Json& Fields::required(std::string_view key) const {
  if (!has(key)) reject(key, "is missing");
  return *find(key);
}

double Fields::number(std::string_view key, double min, double max, std::optional<double> fallback) const {
  return fallback && !has(key) ? *fallback : as_number(required(key), key, min, max);
}

std::int64_t Fields::whole(std::string_view key, std::int64_t min, std::int64_t max,
                           std::optional<std::int64_t> fallback) const {
  if (fallback && !has(key)) return *fallback;
  const Json& value = required(key);
  const double rough = as_number(value, key, static_cast<double>(min), static_cast<double>(max));
  if (value.is_number_float() && (rough != std::floor(rough) || std::abs(rough) > 0x1p53)) {
    reject(key, "must be a whole number, not " + shown(value));
  }
  return value.get<std::int64_t>();
}

std::string Fields::text(std::string_view key, const std::optional<std::string>& fallback) const {
  if (has(key) && !find(key)->is_string()) reject(key, "must be text in quotes, not " + shown(*find(key)));
  return name(key, fallback);
}

std::string Fields::name(std::string_view key, const std::optional<std::string>& fallback) const {
  return fallback && !has(key) ? *fallback : as_name(required(key), key);
}

std::string Fields::choice(std::string_view key, Names choices, const std::optional<std::string>& fallback) const {
  std::string chosen = text(key, fallback);
  if (has(key) && std::ranges::count(choices, chosen) == 0) {
    throw BadField(path_of(key), fmt::format("`{}` cannot be {}; {}", path_of(key), shown(chosen),
                                             suggest(chosen, {choices.begin(), choices.size()})));
  }
  return chosen;
}

bool Fields::flag(std::string_view key, bool fallback) const {
  if (!has(key)) return fallback;
  if (!find(key)->is_boolean()) reject(key, "must be true or false, not " + shown(*find(key)));
  return *find(key);
}

std::optional<double> Fields::optional_number(std::string_view key, double min, double max) const {
  return has(key) ? std::optional(number(key, min, max)) : std::nullopt;
}

std::vector<double> Fields::numbers(std::string_view key, double min, double max) const {
  std::vector<double> values;
  for (const Json& value : list(key)) values.push_back(as_number(value, key, min, max));
  return values;
}

std::vector<std::string> Fields::names(std::string_view key) const {
  std::vector<std::string> values;
  for (const Json& value : list(key)) values.push_back(as_name(value, key));
  return values;
}

void Fields::reject(std::string_view key, std::string_view problem) const {
  throw BadField(path_of(key), fmt::format("`{}` {}.", path_of(key), problem));
}

std::string Fields::path_of(std::string_view key) const {
  return path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
}

const Json& Fields::list(std::string_view key) const {
  static const Json absent;
  if (!has(key)) return absent;
  if (!find(key)->is_array()) reject(key, "must be a list in square brackets, not " + shown(*find(key)));
  return *find(key);
}

double Fields::as_number(const Json& value, std::string_view key, double min, double max) const {
  if (!value.is_number()) reject(key, "must be a number, not " + shown(value));
  const double number = value;
  if (!(number >= min)) reject(key, fmt::format("must be at least {}, not {}", min, number));
  if (number > max) reject(key, fmt::format("must be at most {}, not {}", max, number));
  return number;
}

std::string Fields::as_name(const Json& value, std::string_view key) const {
  if (value.is_number_integer()) return value.dump();
  if (!value.is_string()) reject(key, "must be text, not " + shown(value));
  const auto& text = value.get_ref<const std::string&>();
  if (text.size() > kMaxTextBytes) reject(key, fmt::format("must be at most {} bytes long", kMaxTextBytes));
  if (text.find('\0') != std::string::npos) reject(key, "must not hold a NUL character");
  const auto spelt = [&](Json::error_handler_t bad_bytes) { return value.dump(-1, ' ', false, bad_bytes); };
  if (std::ranges::any_of(text, [](unsigned char c) { return c > 127; }) &&
      spelt(Json::error_handler_t::replace) != spelt(Json::error_handler_t::ignore)) {
    reject(key, "must be UTF-8");
  }
  return text;
}

}  // namespace leadline
