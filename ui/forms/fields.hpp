#pragma once

#include <QCoreApplication>
#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>
#include <optional>

#include "orchestrator/api/distance.hpp"

// The fields of forms. One that cannot be read calls `reject`.
namespace leadline::ui {

/// Gives `field` the focus, and throws std::invalid_argument with what the user should mend.
[[noreturn]] void reject(QWidget* field, const QString& message);

QFormLayout* form_layout();
/// A card with a heading.
QFrame* section(const QString& name, QLayout* fields);

/// A whole number from 1 up, or none.
class CountField : public QSpinBox {
 public:
  CountField(const QString& none, int most);

  std::optional<std::int64_t> count() const;
  void set_count(std::optional<std::int64_t> count);
};

/// A number with its unit, typed as a distance is.
class MeasureField : public QLineEdit {
  Q_DECLARE_TR_FUNCTIONS(MeasureField)

 public:
  static constexpr LengthUnit kPercent{"%"};

  /// Adds itself to `form`. A bare number is in `unit`.
  MeasureField(QFormLayout* form, const QString& name, const LengthUnit& unit, const QString& hint);

  /// In millimetres or percent. Nothing while the field is empty.
  std::optional<double> measure();
  double required_measure();
  void set_measure(std::optional<double> measure);

 private:
  LengthUnit unit_;
};

}  // namespace leadline::ui
