#include "ui/calibration/depth_view.hpp"

#include <QPainter>
#include <QPainterPath>

#include <nlohmann/json.hpp>

#include "orchestrator/present/summary/wording.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/theme.hpp"

namespace leadline::ui {

DepthView::DepthView() {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setMinimumSize(160, 120);
}

void DepthView::show_preview(const Json& preview, double far_mm) {
  const std::vector<double> depth_mm = summary::numbers(summary::part(preview, "depth_mm"));
  image_ = QImage(preview.value("width", 0), preview.value("height", 0), QImage::Format_RGB32);
  for (int y = 0; y < image_.height(); ++y) {
    for (int x = 0; x < image_.width(); ++x) {
      const double mm = depth_mm.at(y * image_.width() + x);
      image_.setPixel(x, y, mm > 0 ? colour_of(chart::heat_colour(1 - mm / far_mm)).rgb() : qRgb(0, 0, 0));
    }
  }
  const Json& board = summary::part(preview, "board");
  outline_.clear();
  for (const Json& corner : summary::part(board, "outline")) outline_ << QPointF(corner.at(0), corner.at(1));
  caption_ = qt(preview.value("message", ""));
  if (caption_.isEmpty() && !board.is_null()) {
    caption_ = tr("Tilt %1°   Fill %2%")
                   .arg(qRound(board.value("tilt_deg", 0.0)))
                   .arg(qRound(100 * board.value("fill_rate", 0.0)));
  }
  setAccessibleName(caption_);
  update();
}

void DepthView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  QRectF frame({}, QSizeF(image_.isNull() ? QSize(4, 3) : image_.size()).scaled(size(), Qt::KeepAspectRatio));
  frame.moveCenter(QRectF(rect()).center());
  QPainterPath rounded;
  rounded.addRoundedRect(frame, 6, 6);
  painter.setClipPath(rounded);
  painter.fillRect(frame, Qt::black);
  painter.drawImage(frame, image_);

  // White on black shows on every colour of the map.
  const QPolygonF outline = QTransform(frame.width(), 0, 0, frame.height(), frame.left(), frame.top()).map(outline_);
  for (const QPen& pen : {QPen(QColor(0, 0, 0, 150), 5), QPen(Qt::white, 2.5)}) {
    painter.setPen(pen);
    painter.drawPolygon(outline);
  }
  if (caption_.isEmpty()) return;
  const int placing = Qt::TextWordWrap | Qt::AlignHCenter | (image_.isNull() ? Qt::AlignVCenter : Qt::AlignBottom);
  const QRectF text = painter.boundingRect(frame.adjusted(8, 5, -8, -5), placing, caption_);
  painter.fillRect(QRectF(frame.left(), text.top() - 5, frame.width(), text.height() + 10), QColor(0, 0, 0, 160));
  painter.drawText(frame.adjusted(8, 5, -8, -5), placing, caption_);
}

}  // namespace leadline::ui
