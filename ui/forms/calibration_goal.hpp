#pragma once

#include "orchestrator/api/spec.hpp"
#include "ui/forms/fields.hpp"
#include "ui/widgets/controls.hpp"

namespace leadline::ui {

/// The fields for a calibration's range, tolerance and budget.
class CalibrationGoal : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(CalibrationGoal)

 public:
  explicit CalibrationGoal(const LengthUnit& unit);

  void show_spec(const api::CalibrationSpec& spec);
  /// `spec` with what these fields say.
  api::CalibrationSpec applied_to(api::CalibrationSpec spec) const;

 private:
  std::vector<api::Span> left_out() const;

  LengthUnit unit_;
  QLineEdit* left_out_ = text_field(tr("Leave out"), tr("Such as 1.2 m to 1.3 m; 2 m to 2.1 m"));
  MeasureField *min_, *max_, *tolerance_, *tolerance_percent_;
  CountField* budget_ = new CountField(tr("No limit"), 10'000);
};

}  // namespace leadline::ui
