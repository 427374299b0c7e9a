#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QTimeEdit>
#include <array>
#include <list>

#include "orchestrator/api/spec.hpp"
#include "ui/forms/fields.hpp"
#include "ui/widgets/controls.hpp"

namespace leadline::ui {

/// The dates and the weekly windows of a campaign.
class ScheduleEditor : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(ScheduleEditor)

 public:
  ScheduleEditor();

  /// For an editor that is still empty.
  void show_schedule(const api::ScheduleSpec& schedule);
  /// Nothing for a campaign that is always open.
  std::optional<api::ScheduleSpec> schedule() const;

 private:
  struct WindowFields {
    QWidget* line = new QWidget;
    QComboBox* who = new QComboBox;
    std::array<QCheckBox*, 7> days{};
    QTimeEdit *from = new QTimeEdit, *to = new QTimeEdit;
    CountField* budget = new CountField(tr("No budget"), 1'000'000'000);

    api::Workers workers() const { return static_cast<api::Workers>(who->currentIndex()); }
  };

  void add_window(const api::WindowSpec& spec);
  void show_zone(const QString& zone);
  bool has_limits() const { return !windows_.empty() || !(start_->text() + end_->text()).trimmed().isEmpty(); }
  void show_limits();

  std::list<WindowFields> windows_;
  QBoxLayout* lines_ = column({}, 6);
  QLabel* note_ = label({}, "muted");
  QComboBox* zone_ = new QComboBox;
  QLineEdit *start_ = text_field(tr("Start"), tr("YYYY-MM-DD")), *end_ = text_field(tr("End"), tr("YYYY-MM-DD"));
  KeyButton* add_;
};

}  // namespace leadline::ui
