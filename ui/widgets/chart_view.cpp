#include "ui/widgets/chart_view.hpp"

#include <QPainter>
#include <cmath>

#include "orchestrator/present/chart/canvas.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/theme.hpp"

namespace leadline::ui {
namespace {

QPolygonF polygon_of(std::span<const chart::Point> points) {
  QPolygonF polygon;
  for (const auto [x, y] : points) polygon << QPointF(x, y);
  return polygon;
}

QPen pen_of(const chart::Stroke& stroke) {
  if (stroke.width == 0) return Qt::NoPen;
  return {colour_of(stroke.colour), stroke.width, stroke.dashed ? Qt::DashLine : Qt::SolidLine, Qt::FlatCap};
}

class PainterCanvas : public chart::Canvas {
 public:
  explicit PainterCanvas(QPixmap& target) : painter_(&target), ratio_(target.devicePixelRatio()) {
    painter_.setRenderHint(QPainter::Antialiasing);
  }

  void line(std::span<const chart::Point> points, const chart::Stroke& stroke) override {
    QPen pen = pen_of(stroke);
    if (stroke.width <= 1) pen.setWidth(0);  // Qt's hairline, which is far quicker than a stroked path
    painter_.setPen(pen);
    painter_.drawPolyline(polygon_of(points));
  }

  void polygon(std::span<const chart::Point> corners, chart::Colour colour) override {
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(colour_of(colour));
    painter_.drawPolygon(polygon_of(corners));
  }

  void box(const chart::Box& box, chart::Colour colour) override {
    const auto snapped = [&](double x, double y) {
      return QPointF(std::round(x * ratio_), std::round(y * ratio_)) / ratio_;
    };
    painter_.fillRect(QRectF(snapped(box.left, box.top), snapped(box.right, box.bottom)), colour_of(colour));
  }

  /// Stamps one painted circle, since painting each is many times slower.
  void circles(std::span<const chart::Point> centres, double radius, chart::Colour fill,
               const chart::Stroke& outline) override {
    const double reach = std::ceil((radius + outline.width / 2) * ratio_) / ratio_;
    QPixmap stamp((QSizeF(2, 2) * reach * ratio_).toSize());
    stamp.setDevicePixelRatio(ratio_);
    stamp.fill(Qt::transparent);
    QPainter painter(&stamp);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(pen_of(outline));
    painter.setBrush(colour_of(fill));
    painter.drawEllipse(QPointF(reach, reach), radius, radius);
    painter.end();
    for (const auto [x, y] : centres) painter_.drawPixmap(QPointF(x - reach, y - reach), stamp);
  }

  void text(chart::Point at, const std::string& text, const chart::TextStyle& style) override {
    painter_.save();
    painter_.setFont(pixel_font(chart::kFontPixels, style.bold));
    painter_.setPen(colour_of(style.colour));
    painter_.translate(at.x, at.y);
    if (style.upright) painter_.rotate(-90);
    const QFontMetricsF metrics(painter_.font());
    const double share = style.align == chart::Align::kStart ? 0 : style.align == chart::Align::kMiddle ? 0.5 : 1;
    painter_.drawText(QPointF(-share * metrics.horizontalAdvance(qt(text)), metrics.capHeight() / 2), qt(text));
    painter_.restore();
  }

  double text_width(const std::string& text) const override { return metrics_.horizontalAdvance(qt(text)); }

  void clip(const std::optional<chart::Box>& box) override {
    if (box) painter_.setClipRect(QRectF(box->left, box->top, box->width(), box->height()).toRect());
    painter_.setClipping(box.has_value());
  }

 private:
  QPainter painter_;
  double ratio_;
  QFontMetricsF metrics_{pixel_font(chart::kFontPixels)};
};

}  // namespace

ChartView::ChartView() {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setMinimumSize(200, 110);
}

void ChartView::show_chart(chart::Chart chart) {
  chart_ = std::move(chart);
  setAccessibleName(qt(chart_.title));
  painted_in_ = nullptr;
  update();
}

void ChartView::paintEvent(QPaintEvent* /*event*/) {
  const QSize pixels = size() * devicePixelRatioF();
  if (painted_in_ != &current_palette() || painted_.size() != pixels) {
    painted_in_ = &current_palette();
    painted_ = QPixmap(pixels);
    painted_.setDevicePixelRatio(devicePixelRatioF());
    painted_.fill(colour_of(painted_in_->paper));
    PainterCanvas canvas(painted_);
    chart::draw(chart_, *painted_in_, width(), height(), canvas);
  }
  QPainter(this).drawPixmap(0, 0, painted_);
}

}  // namespace leadline::ui
