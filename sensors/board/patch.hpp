#pragma once

#include <vector>

#include "sensors/board/board.hpp"
#include "sensors/board/plane.hpp"
#include "sensors/board/relief.hpp"

namespace leadline::sensors {

/// A region of a frame, sampled evenly and cut into square cells, over which a surface can be followed.
class Patch {
 public:
  /// Takes about `samples` pixels along the region's longer side, in about `cells` cells.
  Patch(const DepthFrame& frame, const Region& region, int samples, int cells);

  /// The cells that lie on `surface` and join up with `seed`, through each other or across holes.
  std::vector<int> follow(const Surface& surface, const Region& seed) const;

  /// Calls `visit(point)` for each sample of a cell that has depth.
  void for_each_point(int cell, const auto& visit) const {
    const Region samples = samples_of(cell);
    for (int row = samples.y; row < samples.y + samples.height; ++row) {
      for (int column = samples.x; column < samples.x + samples.width; ++column) {
        const float z_mm = z_mm_[row * columns_ + column];
        if (z_mm > 0)
          visit(DepthPoint{static_cast<float>(left_ + column * step_), static_cast<float>(top_ + row * step_), z_mm});
      }
    }
  }

  /// Each cell's mean misfit, where most of its samples lie near the surface.
  Relief relief(const Surface& surface) const;

  /// Where a pixel lies in the grid, with cells' centres at whole coordinates.
  Pixel in_cells(const Pixel& pixel) const;

  /// The convex hull of `cells`.
  std::vector<Pixel> outline(const std::vector<int>& cells) const;

  /// The share of samples that have depth, over the cells inside an outline.
  double fill_rate(const std::vector<Pixel>& outline) const;

  double cell_area() const { return static_cast<double>(side_ * step_) * side_ * step_; }

 private:
  enum class Cell { kHole, kOnSurface, kOther };

  Cell classify(int cell, const Surface& surface) const;
  Region samples_of(int cell) const;
  Region pixels_of(int cell) const;

  int left_, top_, step_;
  int columns_, rows_;
  int side_, cell_columns_, cell_rows_;
  std::vector<float> z_mm_;  ///< Zero for no depth.
};

}  // namespace leadline::sensors
