#include "ui/forms/calibration_goal.hpp"

#include "ui/widgets/controls.hpp"

namespace leadline::ui {

CalibrationGoal::CalibrationGoal(const LengthUnit& unit) {
  QFormLayout* form = form_layout();
  min_ = new MeasureField(form, tr("Used &from"), unit, tr("The nearest distance"));
  max_ = new MeasureField(form, tr("Up &to"), unit, tr("The farthest distance"));
  tolerance_ = new MeasureField(form, tr("To&lerance"), kMillimetres, tr("None"));
  tolerance_percent_ = new MeasureField(form, tr("Or, of the d&istance"), MeasureField::kPercent, tr("None"));
  form->addRow(tr("&Placements at most"), budget_);
  form->addRow(wrapped_label(tr("The tolerance bounds the systematic error left after correction, and the wider of "
                                "the two holds. The calibration ends as soon as it is met, with a verdict."),
                             "muted"));
  setLayout(row({section(tr("Goal"), form)}));
  setFocusProxy(budget_);
}

void CalibrationGoal::show_spec(const api::CalibrationSpec& spec) {
  min_->set_measure(spec.range.min_mm);
  max_->set_measure(spec.range.max_mm);
  tolerance_->set_measure(spec.stop.tolerance_mm);
  tolerance_percent_->set_measure(spec.stop.tolerance_percent);
  budget_->set_count(spec.stop.max_samples);
}

api::CalibrationSpec CalibrationGoal::applied_to(api::CalibrationSpec spec) const {
  spec.range.min_mm = min_->required_measure();
  spec.range.max_mm = max_->required_measure();
  spec.stop.tolerance_mm = tolerance_->measure();
  spec.stop.tolerance_percent = tolerance_percent_->measure();
  spec.stop.max_samples = budget_->count();
  return spec;
}

}  // namespace leadline::ui
