// docs/openapi.json, from the calls' structs.
#include <boost/core/demangle.hpp>

#include "orchestrator/api/codec.hpp"
#include "orchestrator/api/route_table.hpp"

namespace leadline::api {
namespace {

Json reference_to(const std::string& component) { return {{"$ref", "#/components/" + component}}; }
Json json_content(Json schema) { return {{"application/json", {{"schema", std::move(schema)}}}}; }
Json binary_content() { return {{"*/*", {{"schema", {{"type", "string"}, {"format", "binary"}}}}}}; }

/// Gathers a named schema for each struct. In what a client sends, any key may be left out.
class Schemas {
 public:
  template <class T>
  Json of(bool sent) {
    if constexpr (std::is_same_v<T, Document>) {
      return {{"type", "object"}};
    } else if constexpr (std::is_same_v<T, Time>) {
      return {{"type", "string"}, {"format", "date-time"}};
    } else if constexpr (NamedEnum<T>) {
      return {{"enum", names_of<T>()}};
    } else if constexpr (Optional<T>) {
      return of<typename T::value_type>(sent);
    } else if constexpr (kIsA<T, std::variant>) {
      Json alternatives;
      boost::mp11::mp_for_each<T>([&]<class Held>(const Held&) { alternatives.push_back(of<Held>(sent)); });
      return {{"anyOf", alternatives}};
    } else if constexpr (List<T>) {
      return {{"type", "array"}, {"items", of<typename T::value_type>(sent)}};
    } else if constexpr (kIsA<T, std::map>) {
      return {{"type", "object"}, {"additionalProperties", of<typename T::mapped_type>(sent)}};
    } else if constexpr (Record<T>) {
      const std::string qualified = boost::core::demangle(typeid(T).name());
      const std::string name = qualified.substr(qualified.rfind(':') + 1);
      if (!named_.contains(name)) named_[name] = object<T>(sent);
      return reference_to("schemas/" + name);
    } else if constexpr (std::is_floating_point_v<T>) {
      return {{"type", Json::array({"number", "null"})}};
    } else if constexpr (std::is_integral_v<T>) {
      return {{"type", std::is_same_v<T, bool> ? "boolean" : "integer"}};
    } else if constexpr (std::is_same_v<T, std::string>) {
      return {{"type", sent ? Json::array({"string", "integer"}) : Json("string")}};
    } else {
      return {{"type", "null"}};
    }
  }

  template <class Struct>
  Json object(bool sent) {
    Json schema = {{"type", "object"}, {"additionalProperties", false}, {"properties", Json::object()}};
    for_each_key<Struct>([&]<class Field>(const std::string& key, const Field&, bool always_written) {
      schema["properties"][key] = of<Field>(sent);
      if (always_written && !sent) schema["required"].push_back(key);
    });
    return schema;
  }

  template <class Arguments>
  Json body() {
    if constexpr (std::is_same_v<Arguments, CreateStudy>) {
      Json kinds;
      boost::mp11::mp_for_each<StudySpec>([&]<class Spec>(const Spec& spec) {
        Json& schema = kinds.emplace_back(object<Spec>(true));
        schema["properties"]["kind"]["enum"] = Json::array({name_of(kind_of(spec))});
        schema["required"] = Json::array({"name", "kind"});
      });
      return {{"oneOf", kinds}};
    } else if constexpr (std::is_same_v<Arguments, Amend>) {
      return {{"type", "object"}, {"description", "A part of a study, and perhaps `by` and `reason`."}};
    } else {
      return object<Arguments>(true);
    }
  }

  const Json& named() const { return named_; }

 private:
  Json named_;
};

Json describe_operation(const Route& route, const Json& arguments, Json reply_content) {
  Json operation = {{"operationId", route.id},
                    {"summary", route.summary},
                    {"tags", Json::array({route.access == Access::kOwner ? "owner" : "any token"})}};
  operation["responses"] = {{"200", {{"description", "Done."}, {"content", std::move(reply_content)}}},
                            {"default", reference_to("responses/Failure")}};
  if (route.path.find('{') != std::string::npos) {
    operation["parameters"].push_back(
        {{"name", "name"}, {"in", "path"}, {"required", true}, {"schema", {{"type", "string"}}}});
  }
  if (route.method == "POST") {
    operation["requestBody"]["content"] = route.upload != nullptr ? binary_content() : json_content(arguments);
  }
  if (route.method == "GET" || route.upload != nullptr) {
    for (const auto& [key, schema] : arguments["properties"].items()) {
      operation["parameters"].push_back({{"name", key}, {"in", "query"}, {"schema", schema}});
    }
  }
  return operation;
}

/// What fits on a line stays on one, so that the file reads and compares well.
std::string laid_out(const Json& json, std::size_t depth = 0) {
  constexpr std::size_t kLineWidth = 90;
  if (std::string line = json.dump(); line.size() < kLineWidth || !json.is_structured()) return line;
  std::string text = json.is_object() ? "{" : "[";
  for (const auto& [key, value] : json.items()) {
    text += "\n" + std::string(depth + 1, ' ') + (json.is_object() ? Json(key).dump() + ": " : "");
    text += laid_out(value, depth + 1) + ",";
  }
  text.back() = '\n';
  return text + std::string(depth, ' ') + (json.is_object() ? "}" : "]");
}

}  // namespace

std::string openapi_text() {
  Schemas schemas;
  Json paths;
  for_each_route([&]<class Arguments>(std::type_identity<Arguments>, auto...) {
    using Reply = typename Arguments::Reply;
    const Route& route = route_of({.arguments = Arguments()});
    paths["/" + std::string(route.path)][route.method == "GET" ? "get" : "post"] =
        describe_operation(route, schemas.body<Arguments>(),
                           std::is_same_v<Reply, File> ? binary_content() : json_content(schemas.of<Reply>(false)));
  });
  paths["/events"]["get"] = {{"operationId", "streamEvents"},
                             {"summary", "Open a WebSocket with a JSON message for each change"},
                             {"tags", Json::array({"any token"})},
                             {"responses",
                              {{"101", {{"description", "Done."}, {"content", json_content(schemas.of<Event>(false))}}},
                               {"default", reference_to("responses/Failure")}}}};

  Json api = {{"openapi", "3.1.0"},
              {"info", {{"title", "Leadline"}, {"version", "1"}, {"description", "http.md explains each call."}}},
              {"paths", std::move(paths)}};
  api["servers"][0]["url"] = "http://127.0.0.1:8347/v1";
  api["security"][0]["token"] = Json::array();
  api["components"]["securitySchemes"]["token"] = {{"type", "http"}, {"scheme", "bearer"}};
  api["components"]["responses"]["Failure"] = {{"description", "A failure."},
                                               {"content", json_content(schemas.of<FailureReply>(false))}};
  api["components"]["schemas"] = schemas.named();
  return laid_out(api) + "\n";
}

}  // namespace leadline::api
