#include "ui/forms/calibration_goal.hpp"

namespace leadline::ui {

CalibrationGoal::CalibrationGoal(const LengthUnit& unit) : unit_(unit) {
  QFormLayout* form = form_layout();
  min_ = new MeasureField(form, tr("Used &from"), unit, tr("The nearest distance"));
  max_ = new MeasureField(form, tr("Up &to"), unit, tr("The farthest distance"));
  form->addRow(tr("L&eave out"), left_out_);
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
  QStringList spans;
  for (const auto& [from_mm, to_mm] : spec.range.unreachable_mm) {
    spans << qt(format_distance(from_mm, unit_)) + tr(" to ") + qt(format_distance(to_mm, unit_));
  }
  left_out_->setText(spans.join("; "));
  tolerance_->set_measure(spec.stop.tolerance_mm);
  tolerance_percent_->set_measure(spec.stop.tolerance_percent);
  budget_->set_count(spec.stop.max_samples);
}

api::CalibrationSpec CalibrationGoal::applied_to(api::CalibrationSpec spec) const {
  spec.range.min_mm = min_->required_measure();
  spec.range.max_mm = max_->required_measure();
  spec.range.unreachable_mm = left_out();
  spec.stop.tolerance_mm = tolerance_->measure();
  spec.stop.tolerance_percent = tolerance_percent_->measure();
  spec.stop.max_samples = budget_->count();
  return spec;
}

std::vector<api::Span> CalibrationGoal::left_out() const {
  std::vector<api::Span> spans;
  for (const QString& span : left_out_->text().simplified().split(';', Qt::SkipEmptyParts)) {
    const QStringList ends = span.split(tr(" to "));
    try {
      if (ends.size() != 2) reject(left_out_, tr("type a stretch such as 1.2 m to 1.3 m."));
      const auto end_mm = [&](int end) {
        const QString typed = ends[end].trimmed();
        return typed.section(' ', 0, 0) == "0" ? 0 : parse_distance(typed.toStdString(), unit_);
      };
      spans.push_back({end_mm(0), end_mm(1)});
    } catch (const std::invalid_argument& error) {
      reject(left_out_, left_out_->accessibleName() + ": " + error.what());
    }
  }
  return spans;
}

}  // namespace leadline::ui
