#pragma once

#include <QBoxLayout>
#include <QFrame>
#include <QKeySequence>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "orchestrator/present/summary/content.hpp"

// The small parts that views are built from. A `role` is one of the style sheet's, and all text is plain text.
namespace leadline::ui {

inline QString qt(const std::string& text) { return QString::fromStdString(text); }
/// Leaves out the empty parts.
QString joined(const std::vector<std::string>& parts, const QString& between);

QLabel* label(const QString& text = {}, const char* role = "");
QLabel* wrapped_label(const QString& text = {}, const char* role = "");
/// Alt and the letter after & in `text` move to `field`.
QLabel* label_for(QWidget* field, const QString& text);
QLineEdit* text_field(const QString& name, const QString& placeholder = {});

/// A widget, a layout or, when empty, a space that stretches.
struct Part {
  Part() : stretch(1) {}
  Part(QWidget* part, int share = 0) : widget(part), stretch(share) {}
  Part(QLayout* part, int share = 0) : layout(part), stretch(share) {}

  QWidget* widget = nullptr;
  QLayout* layout = nullptr;
  int stretch = 0;
};

QBoxLayout* row(std::initializer_list<Part> parts, int spacing = 10);
QBoxLayout* column(std::initializer_list<Part> parts, int spacing = 10);
QFrame* card(QLayout* content);

void set_tone(QWidget& widget, summary::Tone tone);

/// Runs `action` when `key` is pressed in `scope`'s window while `scope` shows.
void on_key(QWidget* scope, const QKeySequence& key, const std::function<void()>& action);

/// A button that shows its key, and is pressed by it. A click leaves the keyboard's focus where it was.
class KeyButton : public QPushButton {
 public:
  KeyButton(const QString& text, const QKeySequence& key, const std::function<void()>& action, const char* role = "");

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  int cap_width() const;

  QString cap_;
};

/// A sentence on a coloured strip, hidden while there is none.
class Notice : public QLabel {
 public:
  Notice();
  void say(const QString& text, summary::Tone tone = summary::Tone::kBad);
};

/// A row of figures, each under its name.
class Figures : public QWidget {
 public:
  Figures() { setLayout(row({})); }
  void show_facts(const std::vector<summary::Fact>& facts);

 private:
  struct Tile {
    QFrame* frame;
    QLabel *name, *value;
  };
  std::vector<Tile> tiles_;
};

}  // namespace leadline::ui
