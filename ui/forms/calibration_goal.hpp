#pragma once

#include "orchestrator/api/spec.hpp"
#include "ui/forms/fields.hpp"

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
  MeasureField *min_, *max_, *tolerance_, *tolerance_percent_;
  CountField* budget_ = new CountField(tr("No limit"), 10'000);
};

}  // namespace leadline::ui
