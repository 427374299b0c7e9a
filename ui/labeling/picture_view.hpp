#pragma once

#include <QWidget>
#include <optional>

#include "ui/labeling/item_queue.hpp"

namespace leadline::ui {

/// An item's picture, as large as fits, with its grasp drawn on it.
class PictureView : public QWidget {
 public:
  PictureView() { setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding); }

  void show_item(const Item& item);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QImage picture_;
  std::optional<QLineF> jaws_;  ///< From one fingertip to the other, in shares of the picture's width.
};

}  // namespace leadline::ui
