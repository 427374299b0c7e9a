#include "orchestrator/present/report/svg.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "orchestrator/present/chart/canvas.hpp"
#include "orchestrator/present/report/markup.hpp"

namespace leadline::report {
namespace {

std::string paint(const char* part, chart::Colour colour) {
  std::string attributes = fmt::format(R"({}="#{:02x}{:02x}{:02x}")", part, colour.red, colour.green, colour.blue);
  if (colour.opacity < 1) attributes += fmt::format(R"( {}-opacity="{:.2f}")", part, colour.opacity);
  return attributes;
}

std::string coordinates(std::span<const chart::Point> points) {
  std::string list;
  for (const auto [x, y] : points) list += fmt::format("{:.1f},{:.1f} ", x, y);
  return list;
}

class SvgCanvas : public chart::Canvas {
 public:
  const std::string& elements() const { return elements_; }

  void line(std::span<const chart::Point> points, const chart::Stroke& stroke) override {
    elements_ +=
        fmt::format(R"(<polyline points="{}" fill="none" {} stroke-width="{}"{}/>)", coordinates(points),
                    paint("stroke", stroke.colour), stroke.width, stroke.dashed ? R"( stroke-dasharray="6 3")" : "");
  }

  void polygon(std::span<const chart::Point> corners, chart::Colour colour) override {
    elements_ += fmt::format(R"(<polygon points="{}" {}/>)", coordinates(corners), paint("fill", colour));
  }

  void box(const chart::Box& box, chart::Colour colour) override {
    elements_ += fmt::format(R"(<path d="M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}z" {} shape-rendering="crispEdges"/>)",
                             box.left, box.top, box.right, box.bottom, box.left, paint("fill", colour));
  }

  void circles(std::span<const chart::Point> centres, double radius, chart::Colour fill,
               const chart::Stroke& outline) override {
    elements_ += fmt::format(R"(<g {} {} stroke-width="{}">)", paint("fill", fill), paint("stroke", outline.colour),
                             outline.width);
    for (const auto [x, y] : centres)
      elements_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"/>)", x, y, radius);
    elements_ += "</g>";
  }

  void text(chart::Point at, const std::string& text, const chart::TextStyle& style) override {
    static constexpr std::array kAnchors{"start", "middle", "end"};
    if (text.empty()) return;
    elements_ +=
        fmt::format(R"~(<text transform="translate({:.1f} {:.1f}){}" dy=".35em" text-anchor="{}" {}{}>{}</text>)~",
                    at.x, at.y, style.upright ? " rotate(-90)" : "", kAnchors.at(static_cast<std::size_t>(style.align)),
                    paint("fill", style.colour), style.bold ? R"( font-weight="bold")" : "", escape(text));
  }

  /// The reader's browser picks the font, so this allows for a wide one.
  double text_width(const std::string& text) const override {
    return 0.56 * chart::kFontPixels * std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; });
  }

  /// A nested viewport clips without an id, which would have to be unique in the page.
  void clip(const std::optional<chart::Box>& box) override {
    elements_ += box ? fmt::format(R"(<svg x="{0:.1f}" y="{1:.1f}" width="{2:.1f}" height="{3:.1f}" )"
                                   R"(viewBox="{0:.1f} {1:.1f} {2:.1f} {3:.1f}">)",
                                   box->left, box->top, box->width(), box->height())
                     : "</svg>";
  }

 private:
  std::string elements_;
};

}  // namespace

std::string to_svg(const chart::Chart& chart, int width, int height) {
  SvgCanvas canvas;
  chart::draw(chart, chart::light_palette(), width, height, canvas);
  return fmt::format(
      R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}" font-size="{}" stroke-linejoin="round">{}</svg>)", width,
      height, escape(chart.title), chart::kFontPixels, canvas.elements());
}

}  // namespace leadline::report
