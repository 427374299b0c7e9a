#include "orchestrator/formats/study_file.hpp"

#include <cmath>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <toml++/toml.h>

#include "orchestrator/api/files.hpp"
#include "orchestrator/api/json.hpp"

namespace leadline {
namespace {

constexpr std::size_t kMaxStudyFileBytes = 1 << 20;
constexpr int kMaxTomlNesting = 32;

toml::table parse_toml(const std::filesystem::path& path) {
  const std::string text = read_file(path, kMaxStudyFileBytes);
  // toml++ bounds the nesting of values, but recurses once for each part of a dotted key.
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::string key = line.substr(0, line.find_first_of("=#,"));
    if (std::ranges::count(key, '.') > 4 * kMaxTomlNesting) {
      throw std::invalid_argument(fmt::format("{} is nested more than {} deep.", path.string(), kMaxTomlNesting));
    }
  }
  try {
    return toml::parse(text, path.string());
  } catch (const toml::parse_error& error) {
    throw std::invalid_argument(
        fmt::format("{}, line {}: {}.", path.string(), error.source().begin.line, error.description()));
  }
}

Json json_of(const toml::node& node, int depth) {
  const auto fail = [&](std::string_view problem) {
    return std::invalid_argument(
        fmt::format("{}, line {}: {}.", *node.source().path, node.source().begin.line, problem));
  };
  if (depth > kMaxTomlNesting) throw fail(fmt::format("nested more than {} deep", kMaxTomlNesting));
  return node.visit([&]<class Node>(const Node& value) -> Json {
    if constexpr (toml::is_table<Node>) {
      Json object = Json::object();
      for (const auto& [key, child] : value) object[std::string(key.str())] = json_of(child, depth + 1);
      return object;
    } else if constexpr (toml::is_array<Node>) {
      Json array = Json::array();
      for (const toml::node& child : value) array.push_back(json_of(child, depth + 1));
      return array;
    } else if constexpr (toml::is_chronological<Node>) {
      return (std::ostringstream() << *value).str();
    } else {
      if constexpr (toml::is_floating_point<Node>) {
        if (!std::isfinite(*value)) throw fail("a number must be finite");
      }
      return *value;
    }
  });
}

}  // namespace

std::string locate_in_study_file(const std::filesystem::path& path, const std::string& message) {
  const toml::table table = parse_toml(path);
  std::istringstream words(message);
  for (std::string word; words >> word;) {
    const bool quoted = word.starts_with('`');
    word.erase(word.find_last_not_of("`.,;:") + 1).erase(0, quoted ? 1 : 0);
    const toml::node* node = quoted || word.find('.') != std::string::npos ? table.at_path(word).node() : nullptr;
    if (node != nullptr) return fmt::format("{}, line {}: {}", path.string(), node->source().begin.line, message);
  }
  return fmt::format("{}: {}", path.string(), message);
}

api::Document read_study_file(const std::filesystem::path& path) {
  Json study = json_of(parse_toml(path), 0);
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  if (study.contains("robot") && study["robot"].is_object()) study["robot"].emplace("folder", ".");
  for (const char* key : {"/camera/path", "/pool/file", "/pool/matcher", "/robot/folder", "/simulation/table"}) {
    const Json::json_pointer pointer(key);
    if (study.contains(pointer) && study[pointer].is_string()) {
      study[pointer] = (folder / study[pointer].get<std::string>()).lexically_normal().string();
    }
  }
  return {json_text(study)};
}

api::Status create_from_file(Operations& lab, const std::filesystem::path& path, const api::Document& study) {
  try {
    return lab.call(api::CreateStudy{study});
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(locate_in_study_file(path, error.what()));
  } catch (const Refusal& refusal) {
    if (refusal.status >= 500) throw;
    throw Refusal(refusal.status, refusal.code, locate_in_study_file(path, refusal.what()));
  }
}

}  // namespace leadline
