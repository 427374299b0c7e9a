#include "orchestrator/formats/matcher_file.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/core.h>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/api/files.hpp"
#include "orchestrator/formats/stored_format.hpp"
#include "orchestrator/formats/table/spelling.hpp"

namespace leadline {
namespace {

constexpr StoredFormat kMatcherFormat{"leadline-matcher", 1, "write one with `leadline match train`"};
constexpr std::size_t kMaxMatcherBytes = std::size_t{256} << 20;

struct StoredMatcher {
  std::string method;
  std::string identity;
  std::vector<std::string> features;
  std::vector<float> centre;
  std::vector<float> axes;
  std::vector<float> weights;
  std::vector<float> population;
  float good_information = 0;
  std::vector<float> stranger_scores;
  std::vector<float> miss_scores;
  std::optional<std::size_t> identity_pairs;
};

std::vector<float> finite_floats(const char* key, std::vector<float> values) {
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
    throw std::invalid_argument(fmt::format("There is no method {}; {}", quote_cell(name),
                                            suggest(name, std::vector<std::string>(names.begin(), names.end()))));
  }
  return static_cast<planner::MatchingMethod>(found - names.begin());
}

api::Document matcher_document(const MatcherFile& file) {
  const planner::Encoder& encoder = file.matcher.encoder;
  return kMatcherFormat.write(
      StoredMatcher{.method = std::string(planner::kMatchingMethodNames[static_cast<int>(encoder.method)]),
                    .identity = file.columns.identity,
                    .features = file.columns.features,
                    .centre = encoder.space.centre,
                    .axes = encoder.space.axes,
                    .weights = encoder.weights,
                    .population = encoder.population,
                    .good_information = encoder.good_information,
                    .stranger_scores = file.matcher.strangers.scores,
                    .miss_scores = file.matcher.misses.scores,
                    .identity_pairs = file.matcher.identity_pairs});
}

MatcherFile parse_matcher(const api::Document& document, std::string_view source) {
  return kMatcherFormat.read<StoredMatcher>(document, source, [](const StoredMatcher& stored) {
    MatcherFile file{
        .columns = {stored.identity, stored.features},
        .matcher = {.encoder = {.method = matching_method(stored.method),
                                .space = {finite_floats("centre", stored.centre), finite_floats("axes", stored.axes)},
                                .weights = finite_floats("weights", stored.weights),
                                .population = finite_floats("population", stored.population),
                                .good_information = stored.good_information},
                    .strangers = {finite_floats("stranger_scores", stored.stranger_scores)},
                    .misses = {finite_floats("miss_scores", stored.miss_scores)},
                    .identity_pairs = stored.identity_pairs.value_or(0)}};
    check_parts_agree(file);
    return file;
  });
}

MatcherFile load_matcher(const std::filesystem::path& path) {
  return parse_matcher({read_file(path, kMaxMatcherBytes)}, path.string());
}

}  // namespace leadline
