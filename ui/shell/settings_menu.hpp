#pragma once

#include <QCoreApplication>
#include <QMenu>
#include <functional>

#include "ui/shell/preferences.hpp"

namespace leadline::ui {

/// Edits and saves the preferences, and calls `changed` after each edit.
class SettingsMenu : public QMenu {
  Q_DECLARE_TR_FUNCTIONS(SettingsMenu)

 public:
  SettingsMenu(QWidget* parent, Preferences& preferences, std::function<void()> changed);

 private:
  /// Adds one of a submenu's alternatives.
  void add_option(QMenu* menu, const QString& text, bool chosen, const std::function<void()>& choose);
  void commit();

  Preferences& preferences_;
  std::function<void()> changed_;
};

}  // namespace leadline::ui
