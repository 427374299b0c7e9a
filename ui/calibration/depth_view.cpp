#include "ui/calibration/depth_view.hpp"

#include <QPainter>
#include <QPainterPath>

#include "ui/widgets/controls.hpp"
#include "ui/widgets/depth_colours.hpp"

namespace leadline::ui {

DepthView::DepthView() {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  setMinimumSize(160, 120);
}

void DepthView::show_preview(const api::Preview& preview, double far_mm) {
  QImage depths(preview.width.value_or(0), preview.height.value_or(0), QImage::Format_Grayscale16);
  for (int y = 0; y < depths.height(); ++y) {
    auto* row = reinterpret_cast<quint16*>(depths.scanLine(y));
    for (int x = 0; x < depths.width(); ++x)
      row[x] = std::clamp(preview.depth_mm.value().at(y * depths.width() + x), 0, 0xffff);
  }
  image_ = colour_depths(depths, 0, far_mm);
  outline_.clear();
  caption_ = qt(preview.message);
  if (const std::optional<api::Board>& board = preview.board) {
    for (const auto& [x, y] : board->outline) outline_ << QPointF(x, y);
    if (caption_.isEmpty())
      caption_ = tr("Tilt %1°   Fill %2%").arg(qRound(board->tilt_deg)).arg(qRound(100 * board->fill_rate));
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
