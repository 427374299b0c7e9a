#include "ui/shell/settings_menu.hpp"

#include <QActionGroup>

#include "ui/widgets/dialogs.hpp"

namespace leadline::ui {

SettingsMenu::SettingsMenu(QWidget* parent, Preferences& preferences, std::function<void()> changed)
    : QMenu(parent), preferences_(preferences), changed_(std::move(changed)) {
  addAction(tr("Your &name…"), this, [this, parent] {
    ask_text(parent, tr("Whose name goes with the samples?"), preferences_.name, [this](const QString& name) {
      if (!name.isEmpty()) preferences_.name = name;
      commit();
    });
  });

  QMenu* units = addMenu(tr("&Unit of distance"));
  for (const LengthUnit& unit : kLengthUnits) {
    add_option(units, QString::fromUtf8(unit.symbol), unit.symbol == preferences.unit.symbol,
               [this, unit] { preferences_.unit = unit; });
  }

  QMenu* countdowns = addMenu(tr("&Countdown"));
  for (const int seconds : {0, 2, 3, 5, 10}) {
    add_option(countdowns, seconds == 0 ? tr("None") : tr("%1 s").arg(seconds), seconds == preferences.countdown_s,
               [this, seconds] { preferences_.countdown_s = seconds; });
  }

  QMenu* themes = addMenu(tr("C&olours"));
  for (const auto& [text, theme] : {std::pair{tr("As the desktop"), Theme::kSystem},
                                    std::pair{tr("Light"), Theme::kLight}, std::pair{tr("Dark"), Theme::kDark}}) {
    add_option(themes, text, theme == preferences.theme,
               [this, chosen = theme] { apply_theme(preferences_.theme = chosen); });
  }

  QAction* sounds = addAction(tr("&Sounds"), this, [this](bool on) {
    preferences_.sounds = on;
    commit();
  });
  sounds->setCheckable(true);
  sounds->setChecked(preferences.sounds);
}

void SettingsMenu::add_option(QMenu* menu, const QString& text, bool chosen, const std::function<void()>& choose) {
  QActionGroup* group = menu->isEmpty() ? new QActionGroup(menu) : menu->actions().front()->actionGroup();
  QAction* option = group->addAction(menu->addAction(text, this, [this, choose] {
    choose();
    commit();
  }));
  option->setCheckable(true);
  option->setChecked(chosen);
}

void SettingsMenu::commit() {
  preferences_.save();
  changed_();
}

}  // namespace leadline::ui
