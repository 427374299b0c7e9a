#include "ui/calibration/distance_field.hpp"

#include <QKeyEvent>

namespace leadline::ui {

DistanceField::DistanceField(const QString& name, std::function<void()> submit) : submit_(std::move(submit)) {
  setAccessibleName(name);
  setProperty("role", "entry");
  setMaxLength(40);
  after_space_.setSingleShot(true);
  after_space_.callOnTimeout(this, submit_);
}

bool DistanceField::is_blank() const { return isReadOnly() || text() == selectedText(); }

bool DistanceField::event(QEvent* event) {
  if (event->type() == QEvent::ShortcutOverride && is_blank()) return false;
  return QLineEdit::event(event);
}

void DistanceField::keyPressEvent(QKeyEvent* event) {
  const bool space = event->key() == Qt::Key_Space;
  after_space_.stop();
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter || (space && is_blank())) return submit_();
  if (is_blank() && !event->text().isEmpty() && event->text().front().isLetter()) return;
  QLineEdit::keyPressEvent(event);
  // A space also comes before a unit, as in "1,52 m", so it submits only if nothing follows.
  if (space) after_space_.start(std::chrono::milliseconds(900));
}

}  // namespace leadline::ui
