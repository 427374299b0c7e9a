#include "ui/forms/fields.hpp"

#include "ui/widgets/controls.hpp"

namespace leadline::ui {

void reject(QWidget* field, const QString& message) {
  field->setFocus();
  if (auto* text = qobject_cast<QLineEdit*>(field)) text->selectAll();
  throw std::invalid_argument(message.toStdString());
}

QFormLayout* form_layout() {
  auto* form = new QFormLayout;
  form->setLabelAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  form->setHorizontalSpacing(16);
  form->setVerticalSpacing(10);
  return form;
}

QFrame* section(const QString& name, QLayout* fields) {
  return card(column({label(name, "heading"), fields, Part()}, 14));
}

CountField::CountField(const QString& none, int most) {
  setRange(0, most);
  setSpecialValueText(none);
}

std::optional<std::int64_t> CountField::count() const {
  return value() == 0 ? std::nullopt : std::optional<std::int64_t>(value());
}

void CountField::set_count(std::optional<std::int64_t> count) {
  setValue(std::min<std::int64_t>(count.value_or(0), maximum()));
}

MeasureField::MeasureField(QFormLayout* form, const QString& name, const LengthUnit& unit, const QString& hint)
    : unit_(unit) {
  setAccessibleName(QString(name).remove('&'));
  setPlaceholderText(hint);
  setProperty("role", "field");
  form->addRow(name, this);
}

std::optional<double> MeasureField::measure() {
  const bool percent = unit_.symbol == kPercent.symbol;
  QString typed = text();
  typed = (percent ? typed.remove('%') : typed).simplified();
  if (typed.isEmpty()) return std::nullopt;
  if (typed.section(' ', 0, 0) == "0") return 0;
  const bool negative = typed.startsWith('-');
  try {
    return (negative ? -1 : 1) * parse_distance(typed.mid(negative).toStdString(), percent ? kMillimetres : unit_);
  } catch (const std::invalid_argument& error) {
    reject(this, accessibleName() + ": " + (percent ? tr("type a share such as 0.5 %.") : error.what()));
  }
}

double MeasureField::required_measure() {
  const std::optional<double> typed = measure();
  if (!typed) reject(this, tr("%1: type a distance.").arg(accessibleName()));
  return *typed;
}

void MeasureField::set_measure(std::optional<double> measure) {
  // With decimals to spare, since a tolerance or a depth unit may be a fraction of a millimetre.
  setText(measure ? qt(format_distance(*measure, {unit_.symbol, unit_.mm, unit_.decimals + (unit_.mm == 1 ? 6 : 0)}))
                  : "");
}

}  // namespace leadline::ui
