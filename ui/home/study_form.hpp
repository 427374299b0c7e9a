#pragma once

#include <QFormLayout>
#include <QSpinBox>

#include "ui/shell/view.hpp"
#include "ui/widgets/controls.hpp"

namespace leadline::ui {

/// A page that makes a study. Enter submits it, and whatever is wrong is said above the button.
class StudyForm : public View {
  Q_DECLARE_TR_FUNCTIONS(StudyForm)

 public:
  explicit StudyForm(const Station& station);

 protected:
  /// Sends the study with `submit`, or throws std::invalid_argument with what the user should mend.
  virtual void create() = 0;

  /// Makes `study` under the name typed, and calls `then` once it exists.
  void submit(Json study, const std::function<void()>& then);
  void show_problem(const QString& message);
  [[noreturn]] static void reject(QWidget* field, const QString& message);

  /// Puts `content` in the middle of the page, over `extras` and the button that creates the study.
  void lay_out(QLayout* content, QLayout* extras, int width);
  static QFormLayout* form_layout();
  /// A whole number, where 0 is shown as `zero`.
  static QSpinBox* count_field(const QString& zero, int most);

  void keyPressEvent(QKeyEvent* event) override;

  QLineEdit* name_ = text_field(tr("Name"));

 private:
  Notice* problem_ = new Notice;
  KeyButton* create_;
};

}  // namespace leadline::ui
