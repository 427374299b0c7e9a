#include "ui/shell/preferences.hpp"

#include <QSettings>

namespace leadline::ui {
namespace {

QSettings settings_file() { return QSettings("leadline", "station"); }

QStringList theme_names() { return {"system", "light", "dark"}; }

}  // namespace

Preferences Preferences::load() {
  const QSettings settings = settings_file();
  Preferences loaded;
  for (const LengthUnit& unit : kLengthUnits) {
    if (settings.value("unit").toString().toStdString() == unit.symbol) loaded.unit = unit;
  }
  loaded.theme = static_cast<Theme>(qMax(0, theme_names().indexOf(settings.value("theme").toString())));
  loaded.countdown_s = qBound(0, settings.value("countdown_s", loaded.countdown_s).toInt(), 60);
  loaded.sounds = settings.value("sounds", loaded.sounds).toBool();
  loaded.name = settings.value("name", qEnvironmentVariable("USER", "owner")).toString();
  return loaded;
}

void Preferences::save() const {
  QSettings settings = settings_file();
  settings.setValue("unit", QString::fromUtf8(unit.symbol));
  settings.setValue("theme", theme_names().at(static_cast<int>(theme)));
  settings.setValue("countdown_s", countdown_s);
  settings.setValue("sounds", sounds);
  settings.setValue("name", name);
}

}  // namespace leadline::ui
