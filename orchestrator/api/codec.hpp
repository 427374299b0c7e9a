#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <nlohmann/json.hpp>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/api/json.hpp"
#include "orchestrator/api/reflection.hpp"
#include "orchestrator/api/values.hpp"

// Any plain struct to and from JSON. A field's name is its key. Empty text and an empty optional are left out, a null
// counts as absent, and the fields of a struct that declares `kInline` stand among its parent's.
namespace leadline::api {

enum class Writing {
  kFull,
  kSparse,  ///< Leaves out what has its default.
};

enum class Reading {
  kRequest,  ///< An unknown key is an error, and a missing one keeps its default.
  kQuery,    ///< Likewise, and numbers and flags may come as text.
  kReply,    ///< Neither is an error, so that other releases' replies and stored events are read.
  kFile,     ///< A missing key is an error, unless its field may be left out.
};

/// Where a value stands in its document, for messages.
struct Place {
  Reading reading = Reading::kRequest;
  const Place* parent = nullptr;
  std::string_view key;
  std::size_t index = 0;  ///< In a list, where there is no key.

  Place at(std::string_view name) const { return {reading, this, name}; }
  Place at(std::size_t position) const { return {reading, this, {}, position}; }
  std::string path() const;
  [[noreturn]] void reject_type(std::string_view expected, const Json& found) const;
  /// Throws for the first key of `object` that is not known, suggesting the nearest.
  void check_keys(const Json& object, const std::vector<std::string>& known) const;
};

template <class T>
inline constexpr bool kIsArray = false;
template <class T, std::size_t kSize>
inline constexpr bool kIsArray<std::array<T, kSize>> = true;

template <class T>
concept Optional = kIsA<T, std::optional>;
template <class T>
concept List = kIsA<T, std::vector> || kIsArray<T>;
template <class T>
concept Record = std::is_aggregate_v<T> && !kIsArray<T> && !std::is_same_v<T, Document> &&
                 !std::is_same_v<T, std::monostate> && !std::is_same_v<T, Upload>;
template <class T>
concept InlineRecord = Record<T> && T::kInline;
template <class T>
concept OptionalInlineRecord = Optional<T> && InlineRecord<typename T::value_type>;
template <class T>
concept MayBeLeftOut = Optional<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Document>;

/// Whether a stored file may leave the struct's empty lists out.
template <class Struct>
inline constexpr bool kOmitsLists = requires { Struct::kOmitsEmptyLists; };

/// Calls `visit(key, field, always_written)` for each key of a Record's JSON, on a default value of the field's type.
template <Record Struct>
void for_each_key(const auto& visit, bool always_written = true) {
  const Struct blank{};
  for_each_field(blank, [&]<class Field>(const std::string& key, const Field& field) {
    if constexpr (InlineRecord<Field>) {
      for_each_key<Field>(visit, always_written);
    } else if constexpr (OptionalInlineRecord<Field>) {
      for_each_key<typename Field::value_type>(visit, false);
    } else if constexpr (!std::is_same_v<Field, Upload>) {
      visit(key, field, always_written && !MayBeLeftOut<Field>);
    }
  });
}

struct Keys {
  std::vector<std::string> all;
  std::vector<std::string> always_written;

  void add(const std::string& key, bool is_always_written);
  bool all_written_in(const Json& object) const;
};

template <Record Struct>
const Keys& keys() {
  static const Keys known = [] {
    Keys found;
    for_each_key<Struct>([&](const std::string& key, const auto&, bool always) { found.add(key, always); });
    return found;
  }();
  return known;
}

/// Moves a field's JSON into its Record's.
void insert_field(Json& object, const std::string& key, Json value, bool is_inline);
/// Takes the keys out of `object` that `defaults` has alike.
void drop_defaults(Json& object, const Json& defaults);

template <class T>
Json to_json(const T& value, Writing writing = Writing::kFull) {
  if constexpr (std::is_same_v<T, std::monostate> || std::is_same_v<T, Upload>) {
    return {};
  } else if constexpr (std::is_same_v<T, Document>) {
    return value.json.empty() ? Json() : Json::parse(value.json);
  } else if constexpr (std::is_same_v<T, Time>) {
    return format_time(value);
  } else if constexpr (NamedEnum<T>) {
    return name_of(value);
  } else if constexpr (Optional<T>) {
    return value ? to_json(*value, writing) : Json();
  } else if constexpr (kIsA<T, std::variant>) {
    return std::visit([&](const auto& held) { return to_json(held, writing); }, value);
  } else if constexpr (List<T>) {
    Json::array_t list;
    list.reserve(value.size());
    for (const typename T::value_type& element : value) list.push_back(to_json(element, writing));
    return list;
  } else if constexpr (kIsA<T, std::map>) {
    Json object = Json::object();
    for (const auto& [key, element] : value) object[key] = to_json(element, writing);
    return object;
  } else if constexpr (Record<T>) {
    Json object = Json::object();
    for_each_field(value, [&]<class Field>(const std::string& key, const Field& field) {
      insert_field(object, key, to_json(field, writing), InlineRecord<Field> || OptionalInlineRecord<Field>);
    });
    if (writing == Writing::kSparse) drop_defaults(object, to_json(T{}));
    return object;
  } else {
    return value;
  }
}

/// Whether the JSON has the type's shape, which tells a variant's alternatives apart.
template <class T>
bool fits(const Json& json) {
  if constexpr (kIsA<T, std::variant>) {
    return []<class... Held>(const Json& value, const std::variant<Held...>*) { return (fits<Held>(value) || ...); }(
               json, static_cast<T*>(nullptr));
  } else if constexpr (List<T>) {
    return json.is_array() && std::ranges::all_of(json, fits<typename T::value_type>);
  } else if constexpr (kIsA<T, std::map>) {
    return json.is_object();
  } else if constexpr (Record<T>) {
    return keys<T>().all_written_in(json);
  } else if constexpr (std::is_same_v<T, std::monostate>) {
    return json.is_null();
  } else if constexpr (std::is_same_v<T, bool>) {
    return json.is_boolean();
  } else if constexpr (std::is_arithmetic_v<T>) {
    return json.is_number() || json.is_null();
  } else {
    return json.is_string();
  }
}

void decode(const Json& json, bool& value, const Place& place);
/// A null is NaN.
void decode(const Json& json, double& value, const Place& place);
/// A whole number is taken as text, since ids and class names are often typed without quotes.
void decode(const Json& json, std::string& value, const Place& place);
void decode(const Json& json, Time& value, const Place& place);
void decode(const Json& json, Document& value, const Place& place);
std::int64_t decode_whole(const Json& json, std::int64_t min, std::int64_t max, const Place& place);
std::size_t decode_choice(const Json& json, const std::vector<std::string>& choices, const Place& place);

template <class T>
void decode(const Json& json, T& value, const Place& place);

template <Record Struct>
void decode_fields(const Json& object, Struct& value, const Place& place) {
  for_each_field(value, [&]<class Field>(const std::string& key, Field& field) {
    if constexpr (InlineRecord<Field>) {
      decode_fields(object, field, place);
    } else if constexpr (OptionalInlineRecord<Field>) {
      // By one key alone, since another release may write fewer.
      const std::string& telling = keys<typename Field::value_type>().always_written.at(0);
      if (object.contains(telling)) decode_fields(object, field.emplace(), place);
    } else if (const auto found = object.find(key); found != object.end()) {
      if (!found->is_null()) decode(*found, field, place.at(key));
    } else if (place.reading == Reading::kFile && !MayBeLeftOut<Field> && !(List<Field> && kOmitsLists<Struct>)) {
      reject(place.at(key).path(), "is missing");
    }
  });
}

template <class T>
void decode(const Json& json, T& value, const Place& place) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    value = static_cast<T>(decode_whole(json, Limits::min(), std::min<std::uint64_t>(Limits::max(), INT64_MAX), place));
  } else if constexpr (std::is_same_v<T, float>) {
    double wide = 0;
    decode(json, wide, place);
    value = static_cast<float>(wide);
  } else if constexpr (NamedEnum<T>) {
    value = static_cast<T>(decode_choice(json, names_of<T>(), place));
  } else if constexpr (Optional<T>) {
    if (!json.is_null()) decode(json, value.emplace(), place);
  } else if constexpr (kIsA<T, std::variant>) {
    bool found = false;
    boost::mp11::mp_for_each<T>([&]<class Held>(Held held) {
      if (found || !fits<Held>(json)) return;
      found = true;
      decode(json, held, place);
      value = std::move(held);
    });
    if (!found) place.reject_type("of another form", json);
  } else if constexpr (kIsArray<T>) {
    if (!json.is_array() || json.size() != value.size()) {
      place.reject_type("a list of " + std::to_string(value.size()) + " in square brackets", json);
    }
    for (std::size_t index = 0; index < value.size(); ++index) decode(json[index], value[index], place.at(index));
  } else if constexpr (List<T>) {
    if (!json.is_array()) place.reject_type("a list in square brackets", json);
    value.clear();
    value.reserve(json.size());
    for (const Json& element : json) {
      typename T::value_type decoded{};
      decode(element, decoded, place.at(value.size()));
      value.push_back(std::move(decoded));
    }
  } else if constexpr (kIsA<T, std::map>) {
    if (!json.is_object()) place.reject_type("a table of keys and values", json);
    for (const auto& [key, element] : json.items()) decode(element, value[key], place.at(key));
  } else if constexpr (Record<T>) {
    place.check_keys(json, keys<T>().all);
    decode_fields(json, value, place);
  }
}

/// Throws std::invalid_argument, naming the key.
template <class T>
T from_json(const Json& json, Reading reading = Reading::kRequest) {
  T value{};
  decode(json, value, {reading});
  return value;
}

/// `check_text` on each text of a request, whether or not it came as JSON.
template <class T>
void check_texts(const T& value, const Place& place = {}) {
  if constexpr (std::is_same_v<T, std::string>) {
    if (!value.empty()) check_text(place.path(), value);
  } else if constexpr (Optional<T>) {
    if (value) check_texts(*value, place);
  } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
    for (const std::string& text : value) check_texts(text, place);
  } else if constexpr (Record<T>) {
    for_each_field(value, [&](const std::string& key, const auto& field) { check_texts(field, place.at(key)); });
  }
}

}  // namespace leadline::api
