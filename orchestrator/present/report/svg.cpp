#include "orchestrator/present/report/svg.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "orchestrator/present/chart/canvas.hpp"

namespace leadline::report {
namespace {

/// `part` is "fill" or "stroke".
void paint(pugi::xml_node shape, const std::string& part, chart::Colour colour) {
  set(shape, {{part, fmt::format("#{:02x}{:02x}{:02x}", colour.red, colour.green, colour.blue)}});
  if (colour.opacity < 1) set(shape, {{part + "-opacity", fmt::format("{:.2f}", colour.opacity)}});
}

void outline(pugi::xml_node shape, const chart::Stroke& stroke) {
  paint(shape, "stroke", stroke.colour);
  set(shape, {{"stroke-width", fmt::to_string(stroke.width)}});
  if (stroke.dashed) set(shape, {{"stroke-dasharray", "6 3"}});
}

std::string pixels(double value) { return fmt::format("{:.1f}", value); }

std::string coordinates(std::span<const chart::Point> points) {
  std::string list;
  for (const auto [x, y] : points) list += fmt::format("{:.1f},{:.1f} ", x, y);
  return list;
}

class SvgCanvas : public chart::Canvas {
 public:
  explicit SvgCanvas(pugi::xml_node svg) : svg_(svg), parent_(svg) {}

  void line(std::span<const chart::Point> points, const chart::Stroke& stroke) override {
    outline(add(parent_, "polyline", {{"points", coordinates(points)}, {"fill", "none"}}), stroke);
  }

  void polygon(std::span<const chart::Point> corners, chart::Colour colour) override {
    paint(add(parent_, "polygon", {{"points", coordinates(corners)}}), "fill", colour);
  }

  void box(const chart::Box& box, chart::Colour colour) override {
    const std::string path =
        fmt::format("M{0:.1f} {1:.1f}H{2:.1f}V{3:.1f}H{0:.1f}z", box.left, box.top, box.right, box.bottom);
    paint(add(parent_, "path", {{"d", path}, {"shape-rendering", "crispEdges"}}), "fill", colour);
  }

  void circles(std::span<const chart::Point> centres, double radius, chart::Colour fill,
               const chart::Stroke& edge) override {
    const pugi::xml_node group = add(parent_, "g");
    paint(group, "fill", fill);
    outline(group, edge);
    for (const auto [x, y] : centres)
      add(group, "circle", {{"cx", pixels(x)}, {"cy", pixels(y)}, {"r", pixels(radius)}});
  }

  void text(chart::Point at, const std::string& text, const chart::TextStyle& style) override {
    static constexpr std::array kAnchors{"start", "middle", "end"};
    if (text.empty()) return;
    const std::string place =
        fmt::format("translate({:.1f} {:.1f}){}", at.x, at.y, style.upright ? " rotate(-90)" : "");
    const char* anchor = kAnchors.at(static_cast<std::size_t>(style.align));
    const pugi::xml_node node =
        add(parent_, "text", {{"transform", place}, {"dy", ".35em"}, {"text-anchor", anchor}}, text);
    paint(node, "fill", style.colour);
    if (style.bold) set(node, {{"font-weight", "bold"}});
  }

  /// The reader's browser picks the font, so this allows for a wide one.
  double text_width(const std::string& text) const override {
    return 0.56 * chart::kFontPixels * std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
  }

  /// A nested viewport clips without an id, which would have to be unique in the page.
  void clip(const std::optional<chart::Box>& box) override {
    parent_ = svg_;
    if (!box) return;
    const std::array sides{pixels(box->left), pixels(box->top), pixels(box->width()), pixels(box->height())};
    parent_ = add(svg_, "svg", {{"x", sides[0]}, {"y", sides[1]}, {"width", sides[2]}, {"height", sides[3]}});
    set(parent_, {{"viewBox", fmt::to_string(fmt::join(sides, " "))}});
  }

 private:
  pugi::xml_node svg_, parent_;
};

}  // namespace

void add_svg(pugi::xml_node parent, const chart::Chart& chart, int width, int height) {
  SvgCanvas canvas(add(parent, "svg",
                       {{"viewBox", fmt::format("0 0 {} {}", width, height)},
                        {"role", "img"},
                        {"aria-label", chart.title},
                        {"font-size", fmt::to_string(chart::kFontPixels)},
                        {"stroke-linejoin", "round"}}));
  chart::draw(chart, chart::light_palette(), width, height, canvas);
}

}  // namespace leadline::report
