#include "orchestrator/present/chart/layers.hpp"

#include <algorithm>
#include <cmath>

namespace leadline::chart {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

using Path = std::vector<Point>;

Path project(const Plot& plot, const Values& x, const Values& y) {
  Path path;
  path.reserve(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (std::isfinite(x[i]) && std::isfinite(y.at(i))) path.push_back(plot.at(x[i], y[i]));
  }
  return path;
}

/// Of each run of points in one pixel column, keeps the highest and the lowest, so that spikes survive.
Path thin_line(const Path& path) {
  Path kept;
  for (auto run = path.begin(); run != path.end();) {
    const auto end = std::find_if(run, path.end(), [&](Point p) { return std::floor(p.x) != std::floor(run->x); });
    const auto [top, bottom] = std::minmax_element(run, end, [](Point a, Point b) { return a.y < b.y; });
    kept.push_back(*std::min(top, bottom));
    if (top != bottom) kept.push_back(*std::max(top, bottom));
    run = end;
  }
  return kept;
}

/// Keeps one point in each square of `cell` pixels, so that outliers survive.
Path thin_points(const Path& points, const Box& box, double cell) {
  const auto columns = static_cast<std::size_t>(box.width() / cell) + 1;
  std::vector<bool> taken(columns * (static_cast<std::size_t>(box.height() / cell) + 1));
  Path kept;
  for (const Point point : points) {
    if (point.x < box.left || point.x > box.right || point.y < box.top || point.y > box.bottom) continue;
    const std::size_t index = static_cast<std::size_t>((point.y - box.top) / cell) * columns +
                              static_cast<std::size_t>((point.x - box.left) / cell);
    if (!taken[index]) kept.push_back(point);
    taken[index] = true;
  }
  return kept;
}

/// Where cell `i` of a grid begins. Neighbours share this value exactly, so no seam opens between them.
double cell_edge(const Values& grid, std::size_t i) {
  const double step = grid.size() > 1 ? (grid.back() - grid.front()) / (grid.size() - 1) : 1;
  return grid.front() + (i - 0.5) * step;
}

struct LayerPainter {
  const Plot& plot;
  const Palette& palette;
  Canvas& canvas;

  void operator()(const Line& line) const {
    // Wide strokes are slow to paint and blur together on a dense line.
    const double width = line.x.size() > plot.box.width() ? 1 : line.dashed ? 1.5 : 2;
    canvas.line(thin_line(project(plot, line.x, line.y)), {palette[line.ink], width, line.dashed});
  }

  void operator()(const Band& band) const {
    Path outline = thin_line(project(plot, band.x, band.upper));
    const Path lower = thin_line(project(plot, band.x, band.lower));
    outline.insert(outline.end(), lower.rbegin(), lower.rend());
    canvas.polygon(outline, palette[band.ink].faded(band.opacity));
  }

  void operator()(const Points& points) const {
    const bool crowded = points.x.size() > kCrowd;
    const double radius = crowded ? 2 : 4;
    const Path kept = thin_points(project(plot, points.x, points.y), plot.box, crowded ? 3 : 1);
    const Colour colour = palette[points.ink];
    if (points.marker == Marker::kRing) return canvas.circles(kept, radius, palette.paper, {colour, radius / 2});
    if (points.marker == Marker::kDot) {
      return canvas.circles(kept, radius, colour.faded(crowded ? 0.5 : 1), {palette.paper, crowded ? 0.0 : 1.0});
    }
    for (const auto [x, y] : kept) {
      for (const double rise : {radius, -radius}) {
        canvas.line(std::array{Point{x - radius, y - rise}, Point{x + radius, y + rise}}, {colour, radius / 2});
      }
    }
  }

  void operator()(const Bars& bars) const {
    const double half = std::max(0.5, (plot.at(plot.x.min + bars.width, 0).x - plot.box.left) / 2);
    const double base = plot.at(0, 0).y;
    for (const auto [x, y] : thin_line(project(plot, bars.x, bars.y))) {
      canvas.box({x - half, std::min(y, base), x + half, std::max(y, base)}, palette[bars.ink].faded(0.85));
    }
  }

  void operator()(const Guide& guide) const {
    const Path ends = guide.upright ? project(plot, {guide.at, guide.at}, {plot.y.min, plot.y.max})
                                    : project(plot, {plot.x.min, plot.x.max}, {guide.at, guide.at});
    canvas.line(ends, {palette[guide.ink], 1.5, true});
  }

  void operator()(const Stripes& stripes) const {
    for (std::size_t i = 0; i < stripes.from.size(); ++i) {
      const double left = plot.at(stripes.from[i], 0).x, right = plot.at(stripes.to.at(i), 0).x;
      canvas.box({left - 2, plot.box.top, right + 2, plot.box.bottom}, palette[Ink::kGrey].faded(0.25));
    }
  }

  void operator()(const HeatMap& map) const {
    const Scale scale = heat_scale(map);

    for (std::size_t j = 0; j < map.y.size(); ++j) {
      for (std::size_t i = 0; i < map.x.size(); ++i) {
        const double value = map.values.at(j * map.x.size() + i);
        if (!std::isfinite(value)) continue;
        const Point from = plot.at(cell_edge(map.x, i), cell_edge(map.y, j + 1));
        const Point to = plot.at(cell_edge(map.x, i + 1), cell_edge(map.y, j));
        canvas.box({from.x, from.y, to.x, to.y}, heat_colour(scale.share(value)));
      }
    }
  }
};

}  // namespace

Point Plot::at(double x_value, double y_value) const {
  // Renderers hold coordinates in fixed point, so far-off values are drawn nearer, still out of sight.
  const auto near = [](double share) { return std::clamp(share, -20.0, 20.0); };
  return {box.left + near(x.share(x_value)) * box.width(), box.bottom - near(y.share(y_value)) * box.height()};
}

void include_layer(const Layer& layer, Extent& x, Extent& y) {
  std::visit(Overloaded{[&](const Band& band) {
                          x.include(band.x);
                          y.include(band.lower);
                          y.include(band.upper);
                        },
                        [&](const Bars& bars) {
                          for (const double at : bars.x) x.include({at - bars.width / 2, at + bars.width / 2});
                          y.include(bars.y);
                          y.include(0);
                        },
                        [&](const Guide& guide) { (guide.upright ? x : y).include(guide.at); }, [](const Stripes&) {},
                        [&](const auto& series) {
                          x.include(series.x);
                          y.include(series.y);
                        }},
             layer);
}

Scale heat_scale(const HeatMap& map) {
  Extent extent;
  extent.include(map.values);
  return make_scale(map.scale, extent, 0, 5);
}

void draw_layer(const Layer& layer, const Plot& plot, const Palette& palette, Canvas& canvas) {
  std::visit(LayerPainter{plot, palette, canvas}, layer);
}

LegendEntry legend_entry(const Layer& layer) {
  return std::visit(
      Overloaded{[](const Line& l) { return LegendEntry{l.name, Line{{}, {0, 1}, {0.5, 0.5}, l.ink, l.dashed}}; },
                 [](const Band& b) { return LegendEntry{b.name, Band{{}, {0, 1}, {0, 0}, {1, 1}, b.ink, b.opacity}}; },
                 [](const Points& p) { return LegendEntry{p.name, Points{{}, {0.5}, {0.5}, p.ink, p.marker}}; },
                 [](const Bars& b) { return LegendEntry{b.name, Bars{{}, {0.5}, {1}, b.ink}}; },
                 [](const Guide& g) { return LegendEntry{g.name, Guide{{}, 0.5, g.upright, g.ink}}; },
                 [](const Stripes& s) { return LegendEntry{s.name, Stripes{{}, {0.1}, {0.9}}}; },
                 [](const HeatMap&) { return LegendEntry{}; }},
      layer);
}

}  // namespace leadline::chart
