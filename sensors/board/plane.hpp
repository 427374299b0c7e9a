#pragma once

#include <cmath>
#include <optional>
#include <span>

namespace leadline::sensors {

/// A pixel that has depth.
struct DepthPoint {
  float x = 0;
  float y = 0;
  float z_mm = 0;
};

/// A plane as a pinhole camera sees it: inverse depth is linear in the pixel's position, whatever the intrinsics.
struct Plane {
  double per_x = 0;
  double per_y = 0;
  double at_origin = 0;

  double inverse_depth(double x, double y) const { return per_x * x + per_y * y + at_origin; }

  /// How far a point lies behind the plane, as a share of the plane's depth there.
  double misfit(const DepthPoint& point) const { return point.z_mm * inverse_depth(point.x, point.y) - 1; }
};

/// A plane, and how closely its points keep to it. Both figures are shares of the depth.
struct Surface {
  Plane plane;
  double rms = 0;
  double tolerance = 0;  ///< A point with a larger misfit belongs to something else.

  bool holds(const DepthPoint& point) const { return std::abs(plane.misfit(point)) < tolerance; }
  /// Whether a point with this misfit could be of a wall whose noise overlaps the surface's.
  bool is_near(double misfit) const { return std::abs(misfit) < 2 * tolerance; }
};

/// One Gauss-Newton step on the error in depth. Least squares on inverse depth would read noisy boards too near.
class PlaneRefinement {
 public:
  explicit PlaneRefinement(const Plane& start) : start_(start) {}

  void add(const DepthPoint& point, double misfit) {
    const double x = point.x, y = point.y, change = -misfit * start_.inverse_depth(x, y);
    count_ += 1, x_ += x, y_ += y, xx_ += x * x, xy_ += x * y, yy_ += y * y;
    change_ += change, x_change_ += x * change, y_change_ += y * change, squares_ += misfit * misfit;
  }

  /// Nothing when the points lie on a line. The tolerance is at least `min_tolerance`.
  std::optional<Surface> result(double min_tolerance) const;

 private:
  Plane start_;
  double count_ = 0, x_ = 0, y_ = 0, xx_ = 0, xy_ = 0, yy_ = 0;
  double change_ = 0, x_change_ = 0, y_change_ = 0, squares_ = 0;
};

/// The surface that most of `points` lie on, by least median of squares.
std::optional<Surface> dominant_surface(std::span<const DepthPoint> points, double min_tolerance);

}  // namespace leadline::sensors
