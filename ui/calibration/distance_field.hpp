#pragma once

#include <QLineEdit>
#include <QTimer>
#include <functional>

namespace leadline::ui {

/// A field that keeps the focus all day. Enter and Space submit it, and while it is empty, letters are the view's keys.
class DistanceField : public QLineEdit {
 public:
  DistanceField(const QString& name, std::function<void()> submit);

 protected:
  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  bool is_blank() const;

  std::function<void()> submit_;
  QTimer after_space_;
};

}  // namespace leadline::ui
