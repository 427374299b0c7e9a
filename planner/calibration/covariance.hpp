#pragma once

#include <span>

#include <Eigen/Core>

#include "planner/calibration/model.hpp"

namespace leadline::planner {

/// This many even distances stand for the whole curve, wherever a sum or a maximum over the range is needed.
inline constexpr int kCurveNodes = 49;

inline Eigen::MatrixXd covariance_matrix(const ErrorModel& model, std::span<const double> rows_mm,
                                         std::span<const double> columns_mm) {
  const std::vector<double> entries = model.covariance(rows_mm, columns_mm);
  return Eigen::MatrixXd::Map(entries.data(), std::ssize(columns_mm), std::ssize(rows_mm)).transpose();
}

inline Eigen::VectorXd tolerances(const CalibrationOptions& options, std::span<const double> distances_mm) {
  return Eigen::VectorXd::Map(distances_mm.data(), std::ssize(distances_mm)).unaryExpr([&](double distance_mm) {
    return options.tolerance_at(distance_mm);
  });
}

/// What a mm² less at each distance is worth: the slope of Σ (variance / tolerance²)³, a smooth stand-in for the worst.
inline Eigen::VectorXd tolerance_weights(const Eigen::MatrixXd& covariance, const Eigen::VectorXd& tolerances_mm) {
  const Eigen::ArrayXd allowed = tolerances_mm.array().square();
  return (covariance.diagonal().array() / allowed).square().max(1e-100) / allowed;
}

}  // namespace leadline::planner
