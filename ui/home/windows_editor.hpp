#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QCoreApplication>
#include <QSpinBox>
#include <QTimeEdit>
#include <array>
#include <list>

#include "orchestrator/api/json.hpp"
#include "ui/widgets/controls.hpp"

namespace leadline::ui {

/// The weekly windows of a new campaign.
class WindowsEditor : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(WindowsEditor)

 public:
  WindowsEditor();

  /// A study's `schedule`, or null for one that is always open.
  Json schedule() const;

 private:
  struct WindowFields {
    QWidget* line = new QWidget;
    QComboBox* who = new QComboBox;
    std::array<QCheckBox*, 7> days{};
    QTimeEdit *from = new QTimeEdit, *to = new QTimeEdit;
    QSpinBox* budget = new QSpinBox;
  };

  void add_window();
  void show_count();

  std::list<WindowFields> windows_;
  QBoxLayout* lines_ = column({}, 6);
  QLabel* note_ = label({}, "muted");
  QComboBox* zone_ = new QComboBox;
};

}  // namespace leadline::ui
