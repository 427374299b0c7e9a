#include "ui/labeling/picture_view.hpp"

#include <QPainter>

#include "ui/widgets/theme.hpp"

namespace leadline::ui {
namespace {

void draw_grasp(QPainter& painter, const QLineF& jaws) {
  const QPointF along = jaws.p2() - jaws.p1(), across = QPointF(-along.y(), along.x()) * 0.16;
  const QColor bright = colour_of(chart::dark_palette()[chart::Ink::kOrange]);
  // A dark edge keeps it visible on any picture.
  for (const auto& [colour, edge] : {std::pair{QColor(0, 0, 0, 200), 3}, std::pair{bright, 0}}) {
    painter.setPen(QPen(colour, 2 + edge));
    painter.setBrush(colour);
    painter.drawLine(jaws);
    painter.drawEllipse(jaws.center(), 3, 3);
    painter.setPen(QPen(colour, 8 + edge, Qt::SolidLine, Qt::RoundCap));
    for (const QPointF tip : {jaws.p1(), jaws.p2()}) painter.drawLine(tip - across, tip + across);
  }
}

}  // namespace

void PictureView::show_item(const Item& item) {
  picture_ = item.picture;
  jaws_.reset();
  if (const std::optional<api::Grasp>& grasp = item.content.grasp) {
    // The angle turns from the picture's x axis toward its y axis, which points down.
    const QPointF half = QLineF::fromPolar(grasp->width / 2, -grasp->angle_deg).p2();
    const QPointF centre(grasp->x, grasp->y);
    jaws_ = QLineF((centre - half) / item.picture_pixels.width(), (centre + half) / item.picture_pixels.width());
  }
  update();
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
  if (picture_.isNull()) return;
  QRectF frame({}, QSizeF(picture_.size()).scaled(size(), Qt::KeepAspectRatio));
  frame.moveCenter(QRectF(rect()).center());
  QPainter painter(this);
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  painter.drawImage(frame, picture_);
  if (jaws_) draw_grasp(painter, QTransform(frame.width(), 0, 0, frame.width(), frame.left(), frame.top()).map(*jaws_));
}

}  // namespace leadline::ui
