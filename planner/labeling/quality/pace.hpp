#pragma once

#include <cstddef>
#include <optional>

#include "planner/labeling/quality/quality.hpp"

// How much of a campaign's labels and time goes on measuring it.
namespace leadline::planner {

struct AuditPace {
  double usual_share = 0.05;                 ///< At zero there are no audits at all.
  std::optional<double> target;              ///< The accuracy at which the campaign is to stop.
  std::optional<AccuracyEvidence> evidence;  ///< Of the latest assessment, if that gave a figure.

  /// The share of requests that are audits, once so many items are labelled or lent. It is above the usual one until
  /// there is a figure, and while more audits could soon show that the target is reached.
  [[nodiscard]] double share(std::size_t asked) const;
};

/// Whether the planner's pick of this number, from 1, is an audit. They are spread evenly.
bool is_audit(std::size_t pick, double share);

/// Whether enough labels have been given or withdrawn since the last assessment, which saw `assessed_labels`. One
/// that a stop waits on is `urgent`.
bool is_assessment_due(std::size_t changes, std::size_t assessed_labels, bool urgent);

}  // namespace leadline::planner
