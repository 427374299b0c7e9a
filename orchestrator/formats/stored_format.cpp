#include "orchestrator/formats/stored_format.hpp"

#include <fmt/core.h>

namespace leadline {

api::Document StoredFormat::stamped(Json contents) const {
  contents["format"] = name;
  contents["version"] = version;
  return {json_text(contents)};
}

Json StoredFormat::parse(const api::Document& file, std::string_view source) const {
  Json json = parse_json(file.json, source);
  if (!json.contains("format") || json["format"] != name || !json["version"].is_number_integer()) {
    throw std::invalid_argument(fmt::format("{} is not a {} file; {}.", source, name, how_to_make));
  }
  if (json["version"] > version) {
    throw std::invalid_argument(fmt::format("{} was written by a newer Leadline; upgrade Leadline.", source));
  }
  return json;
}

void StoredFormat::reject_damaged(std::string_view source, std::string_view problem) {
  throw std::invalid_argument(fmt::format("{} is damaged: {}{}", source, problem, problem.ends_with('.') ? "" : "."));
}

}  // namespace leadline
