#pragma once

#include "ui/forms/form.hpp"

namespace leadline::ui {

/// Changes a study that has begun, and lists its earlier amendments.
class AmendForm : public Form {
  Q_DECLARE_TR_FUNCTIONS(AmendForm)

 public:
  AmendForm(const Station& station, const QString& study);

  QString title() const override { return tr("Amend %1").arg(study()); }
  void back() override { station().go({return_to_, study()}); }

 private:
  void submit() override;
  void show_study(const api::Status& status, const std::vector<api::Amendment>& amendments);
  QWidget* fields_for(const api::CalibrationSpec& spec);
  QWidget* fields_for(const api::LabelingSpec& spec);

  Page return_to_ = Page::kStudy;
  std::function<api::StudySpec()> read_fields_;
  /// What the fields said before the user touched them, so that their rounding is no change.
  api::Document untouched_;
  QLineEdit* reason_ = nullptr;
};

}  // namespace leadline::ui
