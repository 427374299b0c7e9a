#include "orchestrator/studies/labeling/item_screen.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <tuple>

#include <fmt/core.h>

#include "orchestrator/formats/table/spelling.hpp"

namespace leadline {

ItemScreen::ItemScreen(MatcherFile file, double least_quality)
    : file_(std::move(file)), least_quality_(least_quality) {}

std::vector<std::size_t> ItemScreen::places_in(const std::vector<std::string>& feature_names) const {
  std::map<std::string, std::size_t> by_name;
  for (std::size_t place = 0; place < feature_names.size(); ++place) {
    by_name.emplace(column_key(feature_names[place]), place);
    by_name[feature_names[place]] = place;
  }
  std::vector<std::size_t> places;
  for (const std::string& name : file_.columns.features) {
    const auto found = by_name.find(by_name.contains(name) ? name : column_key(name));
    if (found == by_name.end()) {
      throw std::invalid_argument(fmt::format(
          "`pool.matcher` reads the column {}, which is not among the pool's features; add it, or train a matcher on "
          "this pool's columns.",
          quote_cell(name)));
    }
    places.push_back(found->second);
  }
  return places;
}

void ItemScreen::check(const std::vector<std::string>& feature_names) const { std::ignore = places_in(feature_names); }

std::size_t ItemScreen::judge(std::span<const float> features, const std::vector<std::string>& feature_names,
                              std::vector<bool>& too_poor) const {
  constexpr std::size_t kRowsAtOnce = 8192;
  const std::vector<std::size_t> places = places_in(feature_names);
  std::vector<float> vectors;
  std::size_t count = 0;
  while (!features.empty()) {
    const std::size_t rows = std::min(kRowsAtOnce, features.size() / feature_names.size());
    vectors.clear();
    for (std::size_t row = 0; row < rows; ++row, features = features.subspan(feature_names.size())) {
      for (const std::size_t place : places) vectors.push_back(features[place]);
    }
    for (const float quality : file_.matcher.encoder.qualities({vectors.data(), rows, places.size()})) {
      too_poor.push_back(quality < least_quality_);
      count += too_poor.back() ? 1 : 0;
    }
  }
  return count;
}

}  // namespace leadline
