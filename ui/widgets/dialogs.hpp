#pragma once

#include <QLineEdit>
#include <QString>
#include <functional>
#include <optional>
#include <vector>

// Each of these returns at once, so that the window goes on with its work while the user thinks.
namespace leadline::ui {

struct Choice {
  QString text;
  std::function<void()> action;
};

/// Enter takes the first choice, and Escape the one at `on_escape`, or else the last.
void offer(QWidget* parent, const QString& question, const QString& detail, const std::vector<Choice>& choices,
           std::optional<std::size_t> on_escape = {});

using OnText = std::function<void(const QString&)>;

void ask_text(QWidget* parent, const QString& question, const QString& initial, const OnText& then,
              QLineEdit::EchoMode echo = QLineEdit::Normal);

void choose_file(QWidget* parent, const QString& filter, const OnText& then);
void choose_folder(QWidget* parent, const OnText& then);
void choose_new_file(QWidget* parent, const QString& suggested_name, const OnText& then);

}  // namespace leadline::ui
