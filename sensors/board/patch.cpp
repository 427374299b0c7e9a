#include "sensors/board/patch.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace leadline::sensors {
namespace {

int divide_up(int total, int part) { return (total + part - 1) / part; }

/// Positive when going from `a` by `b` to `c` turns one way, negative for the other.
double turn(const Pixel& a, const Pixel& b, const Pixel& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Andrew's monotone chain.
std::vector<Pixel> convex_hull(std::vector<Pixel> points) {
  std::ranges::sort(points, {}, [](const Pixel& point) { return std::tuple(point.x, point.y); });
  std::vector<Pixel> hull;
  for (int half = 0; half < 2; ++half) {
    const std::size_t start = hull.size();
    for (const Pixel& point : points) {
      while (hull.size() >= start + 2 && turn(hull[hull.size() - 2], hull.back(), point) <= 0) hull.pop_back();
      hull.push_back(point);
    }
    if (!hull.empty()) hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

}  // namespace

Patch::Patch(const DepthFrame& frame, const Region& region, int samples, int cells)
    : left_(region.x),
      top_(region.y),
      step_(std::max(region.width, region.height) / samples | 1),  // Odd, so as not to follow a dither.
      columns_(divide_up(region.width, step_)),
      rows_(divide_up(region.height, step_)),
      side_(std::max(3, std::max(columns_, rows_) / cells)),
      cell_columns_(divide_up(columns_, side_)),
      cell_rows_(divide_up(rows_, side_)),
      z_mm_(columns_ * rows_) {
  const auto sample = [&](const auto& pixels) {
    for (int row = 0; row < rows_; ++row) {
      const auto* line = &pixels[static_cast<std::size_t>(top_ + row * step_) * frame.width + left_];
      for (int column = 0; column < columns_; ++column) {
        const auto value = line[column * step_];
        z_mm_[row * columns_ + column] = is_depth(value) ? static_cast<float>(value * frame.unit_mm) : 0;
      }
    }
  };
  std::visit(sample, frame.pixels);
}

Region Patch::samples_of(int cell) const {
  const int column = cell % cell_columns_ * side_, row = cell / cell_columns_ * side_;
  return {column, row, std::min(side_, columns_ - column), std::min(side_, rows_ - row)};
}

Region Patch::pixels_of(int cell) const {
  const Region samples = samples_of(cell);
  return {left_ + samples.x * step_, top_ + samples.y * step_, samples.width * step_, samples.height * step_};
}

Patch::Cell Patch::classify(int cell, const Surface& surface) const {
  int seen = 0, near = 0;
  double sum = 0;
  for_each_point(cell, [&](const DepthPoint& point) {
    const double misfit = surface.plane.misfit(point);
    ++seen;
    if (std::abs(misfit) < surface.tolerance) ++near, sum += misfit;
  });
  if (seen == 0) return Cell::kHole;
  // The mean tells a wall close behind the board from the board, where single pixels cannot.
  return 3 * near >= 2 * seen && std::abs(sum / near) < surface.tolerance / 2 ? Cell::kOnSurface : Cell::kOther;
}

std::vector<int> Patch::follow(const Surface& surface, const Region& seed) const {
  std::vector<int> found, waiting;
  std::vector<bool> reached(cell_columns_ * cell_rows_);
  const auto reach = [&](int column, int row) {
    const int cell = row * cell_columns_ + column;
    if (column < 0 || row < 0 || column >= cell_columns_ || row >= cell_rows_ || reached[cell]) return;
    reached[cell] = true;
    waiting.push_back(cell);
  };
  const int span = side_ * step_;
  for (int row = (seed.y - top_) / span; row <= (seed.y + seed.height - 1 - top_) / span; ++row) {
    for (int column = (seed.x - left_) / span; column <= (seed.x + seed.width - 1 - left_) / span; ++column) {
      reach(column, row);
    }
  }
  while (!waiting.empty()) {
    const int cell = waiting.back(), column = cell % cell_columns_, row = cell / cell_columns_;
    waiting.pop_back();
    const Cell kind = classify(cell, surface);
    if (kind == Cell::kOther) continue;
    if (kind == Cell::kOnSurface) found.push_back(cell);
    reach(column - 1, row), reach(column + 1, row), reach(column, row - 1), reach(column, row + 1);
  }
  std::ranges::sort(found);
  return found;
}

Relief Patch::relief(const Surface& surface) const {
  Relief relief{cell_columns_, cell_rows_, std::vector<float>(cell_columns_ * cell_rows_, NAN)};
  for (int cell = 0; cell < cell_columns_ * cell_rows_; ++cell) {
    int seen = 0, near = 0;
    double sum = 0;
    for_each_point(cell, [&](const DepthPoint& point) {
      const double misfit = surface.plane.misfit(point);
      ++seen;
      if (surface.is_near(misfit)) ++near, sum += misfit;
    });
    if (near > 0 && 3 * near >= 2 * seen) relief.misfits[cell] = static_cast<float>(sum / near);
  }
  return relief;
}

Pixel Patch::in_cells(const Pixel& pixel) const {
  const double span = side_ * step_, middle = (side_ - 1) * step_ / 2.0;
  return {(pixel.x - left_ - middle) / span, (pixel.y - top_ - middle) / span};
}

std::vector<Pixel> Patch::outline(const std::vector<int>& cells) const {
  std::vector<Pixel> corners;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const int row = cells[index] / cell_columns_;
    const bool first = index == 0 || cells[index - 1] / cell_columns_ != row;
    const bool last = index + 1 == cells.size() || cells[index + 1] / cell_columns_ != row;
    if (!first && !last) continue;
    const Region box = pixels_of(cells[index]);
    for (const int x : {box.x, box.x + box.width}) {
      for (const int y : {box.y, box.y + box.height}) corners.push_back({x - 0.5, y - 0.5});
    }
  }
  return convex_hull(std::move(corners));
}

double Patch::fill_rate(const std::vector<Pixel>& outline) const {
  double seen = 0, all = 0;
  for (int cell = 0; cell < cell_columns_ * cell_rows_; ++cell) {
    const Pixel centre = pixels_of(cell).centre();
    bool inside = true;
    for (std::size_t side = 0; side < outline.size() && inside; ++side) {
      inside = turn(outline[side], outline[(side + 1) % outline.size()], centre) >= 0;
    }
    if (!inside) continue;
    all += samples_of(cell).area();
    for_each_point(cell, [&](const DepthPoint&) { ++seen; });
  }
  return seen / all;
}

}  // namespace leadline::sensors
