#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace leadline::planner {

/// Weighted sums of evenly spaced Gaussian bumps, at fixed distances. Each bump is the nearest one times a constant
/// and a power of one ratio, so a sum is a polynomial: three numbers a distance stand for a whole row of features.
class BumpGrid {
 public:
  /// `distances_mm` ascend. There are at least two centres.
  BumpGrid(std::span<const double> distances_mm, std::span<const double> centres_mm, double width_mm);

  /// Adds `sign` × (the sum at each distance)² to `totals`. `weights` has one for each bump, then a constant.
  void add_squares(std::span<const double> weights, double sign, std::span<double> totals) const;

  /// Public for the vector code alone.
  struct Tables {
    std::vector<std::size_t> starts;  ///< For each bump, the first distance nearest to it; then the number of them.
    std::vector<double> falls;        ///< A bump's height, that many centres away.
    // For each distance: its nearest bump's height there, and the ratio toward farther and nearer bumps.
    std::vector<double> height;
    std::vector<double> farther;
    std::vector<double> nearer;
  };

 private:
  Tables tables_;
};

}  // namespace leadline::planner
