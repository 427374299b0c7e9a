#include "orchestrator/formats/stored_format.hpp"

#include <stdexcept>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace leadline {

Json StoredFormat::stamp() const { return {{"format", name}, {"version", version}}; }

void StoredFormat::read(const Json& json, std::string_view source, const std::function<void(const Json&)>& take) const {
  if (!json.contains("format") || json["format"] != name || !json.value("version", Json()).is_number_integer()) {
    throw std::invalid_argument(fmt::format("{} is not a {} file; {}.", source, name, how_to_make));
  }
  if (json["version"] > version) {
    throw std::invalid_argument(fmt::format("{} was written by a newer Leadline; upgrade Leadline.", source));
  }
  const auto damaged = [&](const std::exception& error) {
    return std::invalid_argument(fmt::format("{} is damaged: {}.", source, error.what()));
  };
  try {
    take(json);
  } catch (const Json::exception& error) {
    throw damaged(error);
  } catch (const std::invalid_argument& error) {
    throw damaged(error);
  }
}

}  // namespace leadline
