#include "orchestrator/formats/matcher_file.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/api/files.hpp"
#include "orchestrator/formats/stored_format.hpp"
#include "orchestrator/formats/table/spelling.hpp"

namespace leadline {
namespace {

constexpr StoredFormat kMatcherFormat{"leadline-matcher", 1, "write one with `leadline match train`"};
constexpr std::size_t kMaxMatcherBytes = std::size_t{256} << 20;

std::vector<float> finite_floats(const Json& json, const char* key) {
  std::vector<float> values = json.at(key);
  if (values.empty() || !std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    throw std::invalid_argument(fmt::format("`{}` must be a list of finite numbers", key));
  }
  return values;
}

void check_parts_agree(const MatcherFile& file) {
  const planner::Encoder& encoder = file.matcher.encoder;
  const bool agree = file.columns.features.size() == encoder.space.inputs() &&
                     encoder.space.axes.size() == encoder.space.inputs() * encoder.population.size() &&
                     encoder.weights.size() == encoder.head().size() && std::ranges::min(encoder.population) > 0 &&
                     encoder.good_information > 0 && file.matcher.strangers.scores.size() > 1 &&
                     file.matcher.misses.scores.size() > 1;
  if (!agree) throw std::invalid_argument("its parts do not fit each other");
}

}  // namespace

planner::MatchingMethod matching_method(std::string_view name) {
  const auto& names = planner::kMatchingMethodNames;
  const auto* const found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw std::invalid_argument(fmt::format("There is no method {}; {}", quote_cell(name), suggest(name, names)));
  }
  return static_cast<planner::MatchingMethod>(found - names.begin());
}

Json matcher_json(const MatcherFile& file) {
  const planner::Encoder& encoder = file.matcher.encoder;
  Json json = kMatcherFormat.stamp();
  json["method"] = planner::kMatchingMethodNames[static_cast<int>(encoder.method)];
  json["identity"] = file.columns.identity;
  json["features"] = file.columns.features;
  json["centre"] = encoder.space.centre;
  json["axes"] = encoder.space.axes;
  json["weights"] = encoder.weights;
  json["population"] = encoder.population;
  json["good_information"] = encoder.good_information;
  json["stranger_scores"] = file.matcher.strangers.scores;
  json["miss_scores"] = file.matcher.misses.scores;
  return json;
}

MatcherFile parse_matcher(const Json& json, std::string_view source) {
  MatcherFile file;
  kMatcherFormat.read(json, source, [&](const Json& stored) {
    file.columns = {stored.at("identity"), stored.at("features")};
    file.matcher = {.encoder = {.method = matching_method(stored.at("method").get<std::string>()),
                                .space = {finite_floats(stored, "centre"), finite_floats(stored, "axes")},
                                .weights = finite_floats(stored, "weights"),
                                .population = finite_floats(stored, "population"),
                                .good_information = stored.at("good_information")},
                    .strangers = {finite_floats(stored, "stranger_scores")},
                    .misses = {finite_floats(stored, "miss_scores")}};
    check_parts_agree(file);
  });
  return file;
}

MatcherFile load_matcher(const std::filesystem::path& path) {
  return parse_matcher(parse_json(read_file(path, kMaxMatcherBytes), path.string()), path.string());
}

}  // namespace leadline
