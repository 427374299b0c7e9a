#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "planner/calibration/calibration.hpp"
#include "planner/calibration/simulated_curve.hpp"

namespace leadline::test {

/// A camera whose truth is known, and an operator who puts the board roughly where it is asked for.
struct Rig {
  planner::SimulatedCurve curve;
  planner::Random random{1};
  /// The share of readings that are spoilt: by a person in view, or by cm typed for mm.
  double gross_share = 0;

  planner::Placement place(double asked_mm, planner::Purpose purpose = planner::Purpose::kLearn) {
    const double true_mm = asked_mm * random.uniform(0.997, 1.003);
    double reading_mm = curve.read(true_mm, random);
    if (random.chance(gross_share)) reading_mm *= random.chance(0.3) ? 0.1 : random.uniform(0.3, 0.9);
    return {.true_mm = true_mm, .reading_mm = reading_mm, .purpose = purpose, .asked_mm = asked_mm};
  }

  /// Until the study has `placements`, or asks for no more.
  void run(planner::Calibration& study, std::size_t placements, const planner::Bench& bench = {}) {
    while (study.placements().size() < placements) {
      const std::vector<planner::DistancePick> picks = study.next(bench);
      if (picks.empty()) return;
      study.add(place(picks[0].distance_mm, picks[0].purpose));
    }
  }

  std::vector<planner::Placement> sweep(std::size_t placements, double min_mm = 300, double max_mm = 3000) {
    std::vector<planner::Placement> made;
    for (const double mm : planner::evenly_spaced(min_mm, max_mm, placements)) made.push_back(place(mm));
    return made;
  }
};

/// A learnt curve against the truth, over the study's range.
struct CurveScore {
  double rmse_mm = 0;
  double worst_mm = 0;
  double coverage = 0;  ///< Of the 90% band.
};

inline CurveScore score_curve(const planner::Calibration& study, const planner::SimulatedCurve& curve) {
  const std::vector<double> grid = planner::evenly_spaced(study.options().min_mm, study.options().max_mm, 100);
  const std::vector<planner::ErrorEstimate> estimates = study.predict(grid);
  CurveScore score;
  for (std::size_t i = 0; i < grid.size(); ++i) {
    const double truth = curve.error_mm(grid[i]);
    score.rmse_mm += std::pow(estimates[i].error_mm - truth, 2) / 100;
    score.worst_mm = std::max(score.worst_mm, std::abs(estimates[i].error_mm - truth));
    score.coverage += estimates[i].lower_mm <= truth && truth <= estimates[i].upper_mm ? 0.01 : 0;
  }
  score.rmse_mm = std::sqrt(score.rmse_mm);
  return score;
}

}  // namespace leadline::test
