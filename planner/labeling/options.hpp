#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace leadline::planner {

struct LabelingOptions {
  std::string model = "auto";
  std::string rule = "auto";
  std::size_t classes = 2;
  std::uint64_t seed = 1;
};

/// More would make the members' probabilities for a set of candidates take gigabytes.
inline constexpr std::size_t kMaxClasses = 256;

/// Until then, picks are drawn by lot.
inline constexpr std::size_t kFewestLabelsToGuide = 10;

std::vector<std::string_view> labeling_model_names();
std::vector<std::string_view> labeling_rule_names();

/// Throws std::invalid_argument for an unknown model or rule, a pair that makes no sense, or a number of classes
/// outside 2 to `kMaxClasses`.
void check_labeling_options(const LabelingOptions& options);

}  // namespace leadline::planner
