#pragma once

#include <optional>
#include <span>
#include <string>

#include "orchestrator/present/chart/chart.hpp"

namespace leadline::chart {

/// In pixels from the top left.
struct Point {
  double x = 0, y = 0;
};

struct Box {
  double left = 0, top = 0, right = 0, bottom = 0;

  double width() const { return right - left; }
  double height() const { return bottom - top; }
};

struct Stroke {
  Colour colour;
  double width = 1;
  bool dashed = false;
};

enum class Align { kStart, kMiddle, kEnd };

struct TextStyle {
  Colour colour;
  Align align = Align::kStart;
  bool bold = false;
  bool upright = false;  ///< Reads from bottom to top.
};

inline constexpr double kFontPixels = 12;

/// A medium that charts are drawn on: an SVG document or a widget.
class Canvas {
 public:
  virtual ~Canvas() = default;

  virtual void line(std::span<const Point> points, const Stroke& stroke) = 0;
  virtual void polygon(std::span<const Point> corners, Colour colour) = 0;
  /// With crisp edges, so that neighbouring boxes show no seam.
  virtual void box(const Box& box, Colour colour) = 0;
  virtual void circles(std::span<const Point> centres, double radius, Colour fill, const Stroke& outline) = 0;
  /// `at` is halfway up the text.
  virtual void text(Point at, const std::string& text, const TextStyle& style) = 0;
  virtual double text_width(const std::string& text) const = 0;
  /// Confines what is drawn next to a box, or lifts that.
  virtual void clip(const std::optional<Box>& box) = 0;
};

/// Lays the chart out and draws it. What reaches the canvas is bounded by its size, however many points there are.
void draw(const Chart& chart, const Palette& palette, double width, double height, Canvas& canvas);

}  // namespace leadline::chart
