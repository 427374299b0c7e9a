#include "ui/widgets/controls.hpp"

#include <QShortcut>
#include <QStyleOptionButton>
#include <QStylePainter>
#include <array>

#include "ui/widgets/theme.hpp"

namespace leadline::ui {
namespace {

constexpr int kButtonPadding = 12, kCapGap = 9, kCapHeight = 18, kCapFontPixels = 11;

QBoxLayout* box_layout(QBoxLayout::Direction direction, std::initializer_list<Part> parts, int spacing) {
  auto* layout = new QBoxLayout(direction);
  layout->setContentsMargins({});
  layout->setSpacing(spacing);
  for (const Part& part : parts) {
    if (part.widget) {
      layout->addWidget(part.widget, part.stretch);
    } else if (part.layout) {
      layout->addLayout(part.layout, part.stretch);
    } else {
      layout->addStretch(part.stretch);
    }
  }
  return layout;
}

}  // namespace

QLabel* label(const QString& text, const char* role) {
  auto* made = new QLabel;
  made->setTextFormat(Qt::PlainText);
  made->setText(text);
  made->setProperty("role", role);
  return made;
}

QLabel* wrapped_label(const QString& text, const char* role) {
  QLabel* made = label(text, role);
  made->setWordWrap(true);
  made->setMinimumWidth(1);  // or one long word of a user's would widen the window
  return made;
}

QLabel* label_for(QWidget* field, const QString& text) {
  QLabel* made = label(text);
  made->setBuddy(field);
  return made;
}

QLineEdit* text_field(const QString& name, const QString& placeholder) {
  auto* field = new QLineEdit;
  field->setAccessibleName(name);
  field->setPlaceholderText(placeholder);
  field->setProperty("role", "field");
  return field;
}

QBoxLayout* row(std::initializer_list<Part> parts, int spacing) {
  return box_layout(QBoxLayout::LeftToRight, parts, spacing);
}

QBoxLayout* column(std::initializer_list<Part> parts, int spacing) {
  return box_layout(QBoxLayout::TopToBottom, parts, spacing);
}

QFrame* card(QLayout* content) {
  auto* frame = new QFrame;
  frame->setProperty("role", "card");
  content->setContentsMargins(14, 10, 14, 10);
  frame->setLayout(content);
  return frame;
}

void set_tone(QWidget& widget, summary::Tone tone) {
  static constexpr std::array kNames{"good", "bad", "neutral"};
  widget.setProperty("tone", kNames.at(static_cast<std::size_t>(tone)));
  widget.style()->unpolish(&widget);
  widget.style()->polish(&widget);
}

void on_key(QWidget* scope, const QKeySequence& key, const std::function<void()>& action) {
  new QShortcut(key, scope, scope, action);
}

KeyButton::KeyButton(const QString& text, const QKeySequence& key, const std::function<void()>& action,
                     const char* role)
    : QPushButton(text), cap_(key.toString(QKeySequence::NativeText)) {
  setProperty("role", role);
  setFocusPolicy(Qt::TabFocus);
  setAutoDefault(true);  // Enter presses it while it has the focus
  connect(this, &QPushButton::clicked, this, action);
  // Enter belongs to whatever has the focus, so a button may show it but does not take it.
  if (!key.isEmpty() && key != Qt::Key_Enter) on_key(this, key, [this] { click(); });
}

int KeyButton::cap_width() const {
  return cap_.isEmpty() ? 0 : QFontMetrics(pixel_font(kCapFontPixels)).horizontalAdvance(cap_) + 11;
}

QSize KeyButton::sizeHint() const {
  const int cap = cap_.isEmpty() ? 0 : kCapGap + cap_width();
  return {fontMetrics().horizontalAdvance(text()) + cap + 2 * kButtonPadding + 2, fontMetrics().height() + 18};
}

QSize KeyButton::minimumSizeHint() const { return sizeHint().boundedTo({110, QWIDGETSIZE_MAX}); }

void KeyButton::paintEvent(QPaintEvent* /*event*/) {
  QStylePainter painter(this);
  QStyleOptionButton option;
  initStyleOption(&option);
  painter.drawControl(QStyle::CE_PushButtonBevel, option);

  QColor colour =
      isEnabled() && property("role") == "primary" ? colour_of(current_palette().paper) : ink(chart::Ink::kText);
  colour.setAlphaF(isEnabled() ? 1 : 0.4F);
  const int cap = cap_.isEmpty() ? 0 : kCapGap + cap_width();
  const QString shown =
      fontMetrics().elidedText(text().replace("&&", "&"), Qt::ElideRight, width() - cap - 2 * kButtonPadding);
  const int text_width = fontMetrics().horizontalAdvance(shown), left = (width() - text_width - cap) / 2;
  painter.setPen(colour);
  painter.drawText(QRect(left, 0, text_width + 2, height()), Qt::AlignVCenter | Qt::TextSingleLine, shown);
  if (cap_.isEmpty()) return;

  const QRect key(left + text_width + kCapGap, (height() - kCapHeight) / 2, cap_width(), kCapHeight);
  painter.setFont(pixel_font(kCapFontPixels));
  painter.drawText(key, Qt::AlignCenter, cap_);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setOpacity(0.13);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawRoundedRect(key, 4, 4);
}

Notice::Notice() {
  setTextFormat(Qt::PlainText);
  setWordWrap(true);
  setMinimumWidth(1);
  setProperty("tone", "neutral");
  hide();
}

void Notice::say(const QString& text, summary::Tone tone) {
  setText(text);
  set_tone(*this, tone);
  setVisible(!text.isEmpty());
}

QString joined(const std::vector<std::string>& parts, const QString& between) {
  QStringList list;
  for (const std::string& part : parts) {
    if (!part.empty()) list << qt(part);
  }
  return list.join(between);
}

void Figures::show_facts(const std::vector<summary::Fact>& facts) {
  while (tiles_.size() < facts.size()) {
    QLabel *name = label({}, "muted"), *value = label({}, "figure");
    tiles_.push_back({card(column({name, value}, 0)), name, value});
    layout()->addWidget(tiles_.back().frame);
  }
  for (std::size_t i = 0; i < tiles_.size(); ++i) {
    tiles_[i].frame->setVisible(i < facts.size());
    if (i >= facts.size()) continue;
    tiles_[i].name->setText(qt(facts[i].name));
    tiles_[i].value->setText(qt(facts[i].value));
  }
}

}  // namespace leadline::ui
