#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/formats/matcher_file.hpp"

namespace leadline {

/// Tells a labeling study which of its items a matcher finds too poor to label.
class ItemScreen {
 public:
  ItemScreen(MatcherFile file, double least_quality);

  /// Throws std::invalid_argument unless the pool's features include the matcher's.
  void check(const std::vector<std::string>& feature_names) const;

  /// Appends whether each row of `features` is too poor, as one is that lacks a value. Returns how many are.
  std::size_t judge(std::span<const float> features, const std::vector<std::string>& feature_names,
                    std::vector<bool>& too_poor) const;

 private:
  [[nodiscard]] std::vector<std::size_t> places_in(const std::vector<std::string>& feature_names) const;

  MatcherFile file_;
  double least_quality_;
};

}  // namespace leadline
