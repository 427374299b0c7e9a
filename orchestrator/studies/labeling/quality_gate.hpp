#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/formats/matcher_file.hpp"

namespace leadline {

/// Tells a labeling study which of its items a matcher finds too poor to label.
class QualityGate {
 public:
  QualityGate(MatcherFile file, double least_quality);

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

/// Copies the matcher that `pool.matcher` names, if any, to `pool.stored_matcher`, so that the lab file needs no other.
Json with_stored_matcher(Json study);

/// The study as its owner wrote it.
Json without_stored_matcher(Json study);

/// From the `pool` table of a stored study. Null where it names no matcher.
std::shared_ptr<const QualityGate> parse_quality_gate(const Fields& pool);

}  // namespace leadline
