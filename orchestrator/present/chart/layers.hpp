#pragma once

#include "orchestrator/present/chart/canvas.hpp"
#include "orchestrator/present/chart/scale.hpp"

namespace leadline::chart {

/// The area between the axes, and how values map onto it.
struct Plot {
  Box box;
  Scale x, y;

  Point at(double x_value, double y_value) const;
};

/// Widens the extents to hold the layer.
void include_layer(const Layer& layer, Extent& x, Extent& y);

Scale heat_scale(const HeatMap& map);

void draw_layer(const Layer& layer, const Plot& plot, const Palette& palette, Canvas& canvas);

/// The layer's name, and a likeness of it that fills the unit square.
struct LegendEntry {
  std::string name;
  Layer likeness;
};

LegendEntry legend_entry(const Layer& layer);

}  // namespace leadline::chart
