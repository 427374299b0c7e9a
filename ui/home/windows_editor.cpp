#include "ui/home/windows_editor.hpp"

#include <QTimeZone>

#include <nlohmann/json.hpp>

namespace leadline::ui {

WindowsEditor::WindowsEditor() {
  zone_->setAccessibleName(tr("Time zone"));
  zone_->setFixedWidth(240);
  auto* add = new KeyButton(tr("Add a window"), Qt::CTRL | Qt::Key_N, [this] { add_window(); });
  setLayout(column({row({label(tr("Schedule"), "heading"), Part(), note_, zone_, add}), lines_}, 8));
  show_count();
}

void WindowsEditor::add_window() {
  if (zone_->count() == 0) {
    zone_->addItem("UTC");
    for (const QByteArray& zone : QTimeZone::availableTimeZoneIds()) {
      if (zone.contains('/')) zone_->addItem(zone);
    }
    zone_->setCurrentText(QTimeZone::systemTimeZoneId());
  }
  // Most campaigns want office hours for people, and then nights for the robot.
  const bool night = windows_.size() == 1;
  const auto window = windows_.emplace(windows_.end());
  window->who->addItem(tr("People"), "people");
  window->who->addItem(tr("Robots"), "robots");
  window->who->addItem(tr("Anyone"), "all");
  window->who->setCurrentIndex(night ? 1 : 0);
  QBoxLayout* days = row({}, 8);
  for (int day = 0; day < 7; ++day) {
    days->addWidget(window->days[day] = new QCheckBox(QLocale().dayName(day + 1, QLocale::ShortFormat)));
    window->days[day]->setChecked(day < 5);
  }
  for (const auto& [field, hour] : {std::pair{window->from, night ? 22 : 9}, std::pair{window->to, night ? 6 : 17}}) {
    field->setDisplayFormat("HH:mm");
    field->setTime({hour, 0});
  }
  window->budget->setRange(0, 1'000'000);
  window->budget->setSpecialValueText(tr("No budget"));
  window->budget->setSuffix(tr(" labels"));
  auto* remove = new KeyButton(tr("Remove"), {}, [this, window] {
    window->line->deleteLater();
    windows_.erase(window);
    show_count();
  });
  window->line->setLayout(
      row({window->who, days, Part(), window->from, label(tr("to")), window->to, window->budget, remove}));
  lines_->addWidget(window->line);
  QWidget* before =
      windows_.size() == 1 ? static_cast<QWidget*>(zone_) : std::prev(window)->line->findChild<QPushButton*>();
  for (QWidget* field : window->line->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    if (field->focusPolicy() != Qt::NoFocus) setTabOrder(std::exchange(before, field), field);
  }
  window->who->setFocus();
  show_count();
}

void WindowsEditor::show_count() {
  zone_->setVisible(!windows_.empty());
  note_->setText(windows_.empty() ? tr("Without a window, the campaign is always open.") : tr("Time zone"));
}

Json WindowsEditor::schedule() const {
  static constexpr std::array kDays{"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
  if (windows_.empty()) return {};
  Json schedule{{"time_zone", zone_->currentText().toStdString()}};
  for (const WindowFields& fields : windows_) {
    Json window{{"who", fields.who->currentData().toString().toStdString()},
                {"days", Json::array()},
                {"from", fields.from->time().toString("HH:mm").toStdString()},
                {"to", fields.to->time().toString("HH:mm").toStdString()}};
    for (std::size_t day = 0; day < kDays.size(); ++day) {
      if (fields.days[day]->isChecked()) window["days"].push_back(kDays[day]);
    }
    if (fields.budget->value() > 0) window["budget"] = fields.budget->value();
    schedule["windows"].push_back(window);
  }
  return schedule;
}

}  // namespace leadline::ui
