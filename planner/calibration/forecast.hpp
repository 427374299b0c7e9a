#pragma once

#include <span>
#include <vector>

#include <Eigen/Core>

#include "planner/calibration/situation.hpp"

namespace leadline::planner {

Eigen::MatrixXd covariance_matrix(const ErrorModel& model, std::span<const double> rows_mm,
                                  std::span<const double> columns_mm);

/// The curve's uncertainty at `kCurveNodes` even distances, as further placements are imagined. A covariance does not
/// depend on what they will read.
class Forecast {
 public:
  explicit Forecast(const Situation& situation);

  [[nodiscard]] const Eigen::MatrixXd& covariance() const { return covariance_; }
  /// Zero without a tolerance, and infinite where the study cannot or need not meet it.
  [[nodiscard]] const Eigen::ArrayXd& tolerances_mm() const { return tolerances_mm_; }

  [[nodiscard]] double distance_mm(Eigen::Index node) const { return nodes_mm_[node]; }
  /// Where a distance lies among the nodes, from 0 to `kCurveNodes` - 1.
  [[nodiscard]] double position(double distance_mm) const;

  /// By how much a placement at each node would lower the curve's mean variance. A tolerance must hold everywhere, so
  /// with one the distances that are furthest from meeting it count for most.
  [[nodiscard]] Eigen::ArrayXd gains() const;

  /// Of the nodes that have a reachable candidate close by, the one that gains most.
  [[nodiscard]] Eigen::Index best() const;

  /// Counts a placement as noisier, the more of `placements` lie close to it. Real errors of placement are shared by
  /// neighbours (the same floor, the same reflections), so another at the same spot teaches less than it seems to.
  void discount_crowded(std::span<const Placement> placements);

  void imagine(Eigen::Index node);
  /// Takes back an `imagine`.
  void forget(Eigen::Index node);

 private:
  std::vector<double> nodes_mm_;
  Eigen::MatrixXd covariance_;
  Eigen::ArrayXd noise_;
  Eigen::ArrayXd tolerances_mm_;
  Eigen::ArrayXd open_;  ///< 1 where a placement can be made, else 0.
};

}  // namespace leadline::planner
