#include "ui/widgets/held_keys.hpp"

#include <QCoreApplication>

namespace leadline::ui {

HeldKeyFilter::HeldKeyFilter() { QCoreApplication::instance()->installEventFilter(this); }

// X11 repeats a key as a release and a press with one time stamp. Qt marks the pair as a repeat only if the press has
// already arrived when it reads the release, so that many go unmarked.
bool HeldKeyFilter::is_repeat(const QKeyEvent& press) const {
  return press.isAutoRepeat() || (press.key() == released_key_ && press.timestamp() - released_at_ms_ <= 1);
}

bool HeldKeyFilter::eventFilter(QObject* /*receiver*/, QEvent* event) {
  const QEvent::Type type = event->type();
  if (type != QEvent::KeyRelease && type != QEvent::KeyPress && type != QEvent::ShortcutOverride) return false;
  const auto& key = static_cast<const QKeyEvent&>(*event);
  if (type == QEvent::KeyRelease) {
    released_key_ = key.key();
    released_at_ms_ = key.timestamp();
    return false;
  }
  if (!is_repeat(key)) return false;
  if (type == QEvent::KeyPress)
    return key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter || key.key() == Qt::Key_Space;
  event->accept();  // which makes it an ordinary press, and no shortcut
  return true;
}

}  // namespace leadline::ui
