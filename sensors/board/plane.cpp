#include "sensors/board/plane.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "sensors/board/median.hpp"

namespace leadline::sensors {
namespace {

constexpr double kToleranceSds = 3.5;

std::optional<Plane> plane_through(const DepthPoint& a, const DepthPoint& b, const DepthPoint& c) {
  const double bx = b.x - a.x, by = b.y - a.y, bw = 1.0 / b.z_mm - 1.0 / a.z_mm;
  const double cx = c.x - a.x, cy = c.y - a.y, cw = 1.0 / c.z_mm - 1.0 / a.z_mm;
  const double area = bx * cy - by * cx;
  if (area == 0) return std::nullopt;
  const double per_x = (bw * cy - cw * by) / area, per_y = (cw * bx - bw * cx) / area;
  return Plane{per_x, per_y, 1.0 / a.z_mm - per_x * a.x - per_y * a.y};
}

}  // namespace

std::optional<Surface> PlaneRefinement::result(double min_tolerance) const {
  const double xx = xx_ - x_ * x_ / count_, xy = xy_ - x_ * y_ / count_, yy = yy_ - y_ * y_ / count_;
  const double x_change = x_change_ - x_ * change_ / count_, y_change = y_change_ - y_ * change_ / count_;
  const double determinant = xx * yy - xy * xy;
  if (!(determinant > 1e-4 * (xx + yy) * (xx + yy))) return std::nullopt;
  const double per_x = (x_change * yy - y_change * xy) / determinant;
  const double per_y = (y_change * xx - x_change * xy) / determinant;
  const double at_origin = (change_ - per_x * x_ - per_y * y_) / count_;
  const double rms = std::sqrt(squares_ / count_);
  return Surface{{start_.per_x + per_x, start_.per_y + per_y, start_.at_origin + at_origin},
                 rms,
                 std::max(kToleranceSds * rms, min_tolerance)};
}

std::optional<Surface> dominant_surface(std::span<const DepthPoint> points, double min_tolerance) {
  constexpr int kTrials = 100;  // With half the points astray, all trials miss once in 600,000 frames.
  constexpr int kJudges = 200;
  std::minstd_rand random(1);  // A frame always reads the same.
  const auto draw = [&] { return points[random() % points.size()]; };
  std::vector<DepthPoint> judges(kJudges);
  std::ranges::generate(judges, draw);

  std::optional<Surface> best;
  std::vector<double> misfits(kJudges);
  for (int trial = 0; trial < kTrials; ++trial) {
    const DepthPoint a = draw(), b = draw(), c = draw();
    const std::optional<Plane> plane = plane_through(a, b, c);
    if (!plane) continue;
    std::ranges::transform(judges, misfits.begin(), [&](const auto& judge) { return std::abs(plane->misfit(judge)); });
    const auto beats_best = [&](double misfit) { return kMadToSd * misfit < best->rms; };
    if (best && std::ranges::count_if(misfits, beats_best) < kJudges / 2) continue;  // Far quicker than the median.
    const double sd = kMadToSd * median(misfits);
    if (!best || sd < best->rms) best = {*plane, sd, std::max(kToleranceSds * sd, min_tolerance)};
  }
  for (int round = 0; round < 3 && best; ++round) {
    PlaneRefinement refinement(best->plane);
    for (const DepthPoint& point : points) {
      const double misfit = best->plane.misfit(point);
      if (std::abs(misfit) < best->tolerance) refinement.add(point, misfit);
    }
    best = refinement.result(min_tolerance);
  }
  return best;
}

}  // namespace leadline::sensors
