#include "ui/forms/schedule_editor.hpp"

#include <QTimeZone>
#include <bitset>

#include "orchestrator/present/summary/wording.hpp"

namespace leadline::ui {
namespace {

using Days = std::vector<std::string>;

constexpr std::array kDays{"mon", "tue", "wed", "thu", "fri", "sat", "sun"};

/// From a window that the service has accepted, whose days are written as "mon", "Monday" or "mon-fri".
std::bitset<7> days_of(const api::WindowSpec& window) {
  std::bitset<7> days;
  if (!window.days) return days.set();
  const auto number = [](const QString& name) {
    return (std::ranges::find(kDays, name.trimmed().left(3).toLower()) - kDays.begin()) % kDays.size();
  };
  const auto* one = std::get_if<std::string>(&*window.days);
  for (const std::string& span : one != nullptr ? Days{*one} : std::get<Days>(*window.days)) {
    const QStringList ends = qt(span).split('-');
    const std::size_t last = number(ends.back());
    for (std::size_t day = number(ends.front()); day != last; day = (day + 1) % kDays.size()) days.set(day);
    days.set(last);
  }
  return days;
}

std::string time_of(const QTimeEdit& field) { return field.time().toString(field.displayFormat()).toStdString(); }

}  // namespace

ScheduleEditor::ScheduleEditor() {
  zone_->setAccessibleName(tr("Time zone"));
  zone_->setFixedWidth(220);
  for (QLineEdit* date : {start_, end_}) {
    date->setFixedWidth(110);
    connect(date, &QLineEdit::textChanged, this, [this] { show_limits(); });
  }
  add_ = new KeyButton(tr("Add a window"), Qt::CTRL | Qt::Key_N, [this] {
    // Most campaigns want office hours for people, and then nights for the robot.
    const bool night = !windows_.empty() && windows_.back().workers() == api::Workers::kPeople;
    add_window(night ? api::WindowSpec{api::Workers::kRobots, "mon-fri", "22:00", "06:00"}
                     : api::WindowSpec{api::Workers::kPeople, "mon-fri", "09:00", "17:00"});
    windows_.back().who->setFocus();
  });
  setLayout(column({row({label(tr("Schedule"), "heading"), label(start_->accessibleName()), start_,
                         label(end_->accessibleName()), end_, Part(), note_, zone_, add_}),
                    lines_},
                   8));
  show_limits();
}

void ScheduleEditor::show_schedule(const api::ScheduleSpec& schedule) {
  show_zone(qt(schedule.time_zone));
  start_->setText(qt(schedule.start));
  end_->setText(qt(schedule.end));
  for (const api::WindowSpec& window : schedule.windows) add_window(window);
}

void ScheduleEditor::add_window(const api::WindowSpec& spec) {
  QWidget* before = windows_.empty() ? add_ : windows_.back().line->findChild<QPushButton*>();
  const auto window = windows_.emplace(windows_.end());
  for (const api::Workers workers : {api::Workers::kPeople, api::Workers::kRobots, api::Workers::kAll}) {
    window->who->addItem(qt(summary::term(workers)));
  }
  window->who->setCurrentIndex(static_cast<int>(spec.who));
  QBoxLayout* days = row({}, 8);
  for (int day = 0; day < 7; ++day) {
    days->addWidget(window->days[day] = new QCheckBox(QLocale().dayName(day + 1, QLocale::ShortFormat)));
    window->days[day]->setChecked(days_of(spec)[day]);
  }
  for (const auto& [field, time] : {std::pair{window->from, qt(spec.from)}, std::pair{window->to, qt(spec.to)}}) {
    field->setDisplayFormat(time.count(':') == 2 ? "HH:mm:ss" : "HH:mm");
    field->setTime(
        {time.section(':', 0, 0).toInt() % 24, time.section(':', 1, 1).toInt(), time.section(':', 2).toInt()});
  }
  window->budget->setSuffix(tr(" labels"));
  window->budget->set_count(spec.budget);
  auto* remove = new KeyButton(tr("Remove"), {}, [this, window] {
    window->line->deleteLater();
    windows_.erase(window);
    show_limits();
  });
  window->line->setLayout(
      row({window->who, days, Part(), window->from, label(tr("to")), window->to, window->budget, remove}));
  lines_->addWidget(window->line);
  for (QWidget* field : window->line->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    if (field->focusPolicy() != Qt::NoFocus) setTabOrder(std::exchange(before, field), field);
  }
  show_limits();
}

/// The zones take a while to list, so that waits until one is needed.
void ScheduleEditor::show_zone(const QString& zone) {
  zone_->addItem("UTC");
  for (const QByteArray& known : QTimeZone::availableTimeZoneIds()) {
    if (known.contains('/')) zone_->addItem(known);
  }
  if (zone_->findText(zone) < 0) zone_->addItem(zone);
  zone_->setCurrentText(zone);
}

void ScheduleEditor::show_limits() {
  if (has_limits() && zone_->count() == 0) show_zone(QTimeZone::systemTimeZoneId());
  zone_->setVisible(has_limits());
  note_->setText(has_limits() ? tr("Time zone") : tr("Without a date or a window, the campaign is always open."));
}

std::optional<api::ScheduleSpec> ScheduleEditor::schedule() const {
  if (!has_limits()) return std::nullopt;
  api::ScheduleSpec schedule{zone_->currentText().toStdString(), start_->text().trimmed().toStdString(),
                             end_->text().trimmed().toStdString()};
  for (const WindowFields& fields : windows_) {
    Days days;
    for (std::size_t day = 0; day < kDays.size(); ++day) {
      if (fields.days[day]->isChecked()) days.emplace_back(kDays[day]);
    }
    schedule.windows.push_back(
        {fields.workers(), days, time_of(*fields.from), time_of(*fields.to), fields.budget->count()});
  }
  return schedule;
}

}  // namespace leadline::ui
