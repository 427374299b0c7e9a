#include "orchestrator/api/codec.hpp"

#include <cmath>

#include <fmt/core.h>

namespace leadline::api {
namespace {

std::string shown(const Json& value) {
  if (value.is_structured()) return value.is_array() ? "a list" : "a table";
  if (value.is_number()) return fmt::format("{}", value.get<double>());
  return fmt::format("{:.60}", value.dump(-1, ' ', true, Json::error_handler_t::replace));
}

/// The number or flag that a query's text spells, if it does.
std::optional<Json> spelt_value(const Json& json, const Place& place) {
  if (place.reading != Reading::kQuery || !json.is_string()) return std::nullopt;
  const auto& text = json.get_ref<const std::string&>();
  return text.size() < 32 && Json::accept(text) ? std::optional(Json::parse(text)) : std::nullopt;
}

}  // namespace

std::string Place::path() const {
  if (parent == nullptr) return "";
  const std::string above = parent->path();
  if (key.empty()) return fmt::format("{}[{}]", above, index);
  return fmt::format("{}{}{:.80}", above, above.empty() ? "" : ".", key);
}

void Place::reject_type(std::string_view expected, const Json& found) const {
  throw std::invalid_argument(fmt::format(
      "{} must be {}, not {}.", parent == nullptr ? "The input" : "`" + path() + "`", expected, shown(found)));
}

void Place::check_keys(const Json& object, const std::vector<std::string>& known) const {
  if (object.is_null()) return;
  if (!object.is_object()) reject_type("a table of keys and values", object);
  if (reading == Reading::kReply || reading == Reading::kFile) return;
  for (const auto& [name, value] : object.items()) {
    if (std::ranges::count(known, name) > 0) continue;
    throw std::invalid_argument(fmt::format("Unknown key `{}`; {}", at(name).path(), suggest(name, known)));
  }
}

void Keys::add(const std::string& key, bool is_always_written) {
  all.push_back(key);
  if (is_always_written) always_written.push_back(key);
}

bool Keys::all_written_in(const Json& object) const {
  return object.is_object() &&
         std::ranges::all_of(always_written, [&](const std::string& key) { return object.contains(key); });
}

void insert_field(Json& object, const std::string& key, Json value, bool is_inline) {
  if (value.is_null() || (value.is_string() && value.get_ref<const std::string&>().empty())) return;
  if (is_inline) {
    object.get_ref<Json::object_t&>().merge(value.get_ref<Json::object_t&>());
  } else {
    object[key] = std::move(value);
  }
}

void drop_defaults(Json& object, const Json& defaults) {
  for (const auto& [key, value] : defaults.items()) {
    const auto found = object.find(key);
    if (found != object.end() && (*found == value || (found->is_object() && found->empty()))) object.erase(found);
  }
}

void decode(const Json& json, bool& value, const Place& place) {
  if (const auto spelt = spelt_value(json, place)) return decode(*spelt, value, place);
  if (!json.is_boolean()) place.reject_type("true or false", json);
  value = json;
}

void decode(const Json& json, double& value, const Place& place) {
  if (const auto spelt = spelt_value(json, place)) return decode(*spelt, value, place);
  if (!json.is_number() && !json.is_null()) place.reject_type("a number", json);
  value = json.is_null() ? NAN : json.get<double>();
}

void decode(const Json& json, std::string& value, const Place& place) {
  if (!json.is_string() && !json.is_number_integer()) place.reject_type("text in quotes", json);
  value = json.is_string() ? json.get<std::string>() : json.dump();
}

void decode(const Json& json, Time& value, const Place& place) {
  if (!json.is_string()) place.reject_type("a time in quotes", json);
  value = parse_time(json);
}

void decode(const Json& json, Document& value, const Place& /*place*/) { value.json = json_text(json); }

std::int64_t decode_whole(const Json& json, std::int64_t min, std::int64_t max, const Place& place) {
  if (const auto spelt = spelt_value(json, place)) return decode_whole(*spelt, min, max, place);
  const double rough = json.is_number() ? json.get<double>() : NAN;
  if (!json.is_number_integer() && (rough != std::floor(rough) || std::abs(rough) > 0x1p53)) {
    place.reject_type("a whole number", json);
  }
  const auto whole = json.get<std::int64_t>();
  if (whole < min || whole > max || (whole < 0 && rough > 0)) {
    place.reject_type(fmt::format("from {} to {}", min, max), json);
  }
  return whole;
}

std::size_t decode_choice(const Json& json, const std::vector<std::string>& choices, const Place& place) {
  std::string text;
  decode(json, text, place);
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) one_of(place.path(), text, choices);
  return found - choices.begin();
}

}  // namespace leadline::api
