#pragma once

#include <QKeyEvent>

namespace leadline::ui {

/// While one of these exists, a held key triggers a shortcut or presses a button once, in every window of the program.
/// It still repeats in text and in lists.
class HeldKeyFilter : public QObject {
 public:
  HeldKeyFilter();

 protected:
  bool eventFilter(QObject* receiver, QEvent* event) override;

 private:
  bool is_repeat(const QKeyEvent& press) const;

  int released_key_ = 0;
  quint64 released_at_ms_ = 0;
};

}  // namespace leadline::ui
