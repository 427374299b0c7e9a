#include "orchestrator/api/spec.hpp"

#include "orchestrator/api/codec.hpp"

namespace leadline::api {
namespace {

Document spec_document(const StudySpec& spec, Writing writing) {
  Json json = to_json(spec, writing);
  json["kind"] = name_of(kind_of(spec));
  return {json_text(json)};
}

Json changes_between(const Json& from, const Json& to) {
  Json changes = Json::object();
  for (const auto& [key, value] : from.items()) {
    if (!to.contains(key)) changes[key] = nullptr;
  }
  for (const auto& [key, value] : to.items()) {
    const Json before = from.value(key, value.is_object() ? Json::object() : Json());
    if (before != value)
      changes[key] = before.is_object() && value.is_object() ? changes_between(before, value) : value;
  }
  return changes;
}

/// Calls `visit(key, value)` for each value that is no table, with a key such as "stop.max_samples".
void for_each_setting(const Json& table, const std::string& prefix, const auto& visit) {
  for (const auto& [key, value] : table.items()) {
    if (value.is_object()) {
      for_each_setting(value, prefix + key + ".", visit);
    } else {
      visit(prefix + key, value);
    }
  }
}

}  // namespace

StudySpec parse_spec(const Document& study) {
  Json json = parse_json(study.json, "The study");
  const Place top{.reading = Reading::kRequest};
  if (!json.is_object()) top.reject_type("a table of keys and values", json);
  if (json["kind"].is_null()) reject("kind", "is missing");
  StudyKind kind{};
  decode(json["kind"], kind, top.at("kind"));
  json.erase("kind");
  return boost::mp11::mp_with_index<std::variant_size_v<StudySpec>>(
      static_cast<std::size_t>(kind), [&](auto index) -> StudySpec {
        auto spec = from_json<std::variant_alternative_t<index, StudySpec>>(json);
        check_texts(spec);
        return spec;
      });
}

Document to_document(const StudySpec& spec) { return spec_document(spec, Writing::kSparse); }
Document to_full_document(const StudySpec& spec) { return spec_document(spec, Writing::kFull); }

Document merge(const Document& study, const Document& changes) {
  Json json = Json::parse(study.json);
  json.merge_patch(Json::parse(changes.json));
  return {json_text(json)};
}

Document difference(const Document& from, const Document& to) {
  return {json_text(changes_between(Json::parse(from.json), Json::parse(to.json)))};
}

std::vector<std::string> keys_of(const Document& changes) {
  std::vector<std::string> keys;
  for_each_setting(Json::parse(changes.json), "", [&](const std::string& key, const Json&) { keys.push_back(key); });
  return keys;
}

std::string changes_text(const Document& changes) {
  std::string text;
  for_each_setting(Json::parse(changes.json), "", [&](const std::string& key, const Json& value) {
    text += (text.empty() ? "" : "; ") + key + (value.is_null() ? " removed" : " = " + json_text(value));
  });
  return text;
}

}  // namespace leadline::api
