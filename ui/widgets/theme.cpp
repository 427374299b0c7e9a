#include "ui/widgets/theme.hpp"

#include <QApplication>
#include <QPalette>
#include <algorithm>
#include <map>

namespace leadline::ui {
namespace {

using chart::Ink;

bool dark_theme = false;

constexpr const char* kStyleSheet = R"(
QFrame[role=card], QTableView, QTabWidget::pane { background: @paper; border: 1px solid @line; border-radius: 8px }
QFrame[role=header] { background: @paper; border-bottom: 1px solid @line }
QLabel[role=title] { font-size: 20px; font-weight: bold }
QLabel[role=heading] { font-size: 16px; font-weight: bold }
QLabel[role=lead] { font-size: 16px }
QLabel[role=figure] { font-size: 22px; font-weight: bold }
QLabel[role=verdict] { font-size: 40px; font-weight: bold }
QLabel[role=muted] { color: @muted }
QFrame[tone] { border: none; border-left: 5px solid @muted; border-radius: 0; background: @line }
QLabel[tone] { padding: 8px 10px }
QFrame[tone=good] { border-color: @accent; background: @tint }
QFrame[tone=bad] { border-color: @warning; background: @blush }
QPushButton { padding: 7px 14px; border: 1px solid @edge; border-radius: 6px; background: @paper; outline: none }
QPushButton:hover, QPushButton:pressed, QPushButton:checked { background: @tint; border-color: @accent }
QPushButton:focus { border: 2px solid @text; padding: 6px 13px }
QPushButton[role=primary]:enabled { background: @accent; color: @paper }
QPushButton[role=primary]:enabled:!focus { border-color: @accent }
QPushButton[role=answer] { font-size: 17px; font-weight: bold }
QPushButton:disabled { border-color: @line; background: transparent }
QPushButton::menu-indicator { width: 0 }
QLineEdit[role=field], QAbstractSpinBox {
  padding: 5px 6px; border: 1px solid @edge; border-radius: 5px; background: @paper }
QLineEdit[role=entry] { padding: 4px 10px; border: 1px solid @edge; border-radius: 6px; font-size: 26px }
QLineEdit[role=field]:focus, QAbstractSpinBox:focus, QLineEdit[role=entry]:focus, QTableView:focus { border-color: @accent }
QLineEdit[role=entry]:read-only { color: @muted }
QAbstractSpinBox::up-button, QAbstractSpinBox::down-button { width: 0; border: none }
QCheckBox::indicator { width: 13px; height: 13px; border: 1px solid @muted; border-radius: 3px }
QCheckBox::indicator:checked { border-color: @accent; background: @accent }
QComboBox { min-height: 24px }
QTableView { padding: 4px; outline: none; selection-background-color: @tint; selection-color: @text }
QTableView[role=features] { border: none }
QTableView::item { padding: 0 8px; border-bottom: 1px solid @line }
QTableView::item:selected { background: @tint }
QHeaderView, QHeaderView::section { background: @paper; color: @muted; border: none }
QHeaderView::section { padding: 6px 11px; border-bottom: 1px solid @edge }
QTabWidget::pane { border: none; background: transparent }
QTabBar { outline: none }
QTabBar::tab { padding: 8px 16px; margin-bottom: 10px; border-bottom: 3px solid transparent; color: @muted }
QTabBar::tab:selected { border-color: @accent; color: @text }
QTabBar::tab:focus { background: @tint }
)";

QColor mixed(const QColor& base, const QColor& other, float share) {
  return QColor::fromRgbF(std::lerp(base.redF(), other.redF(), share), std::lerp(base.greenF(), other.greenF(), share),
                          std::lerp(base.blueF(), other.blueF(), share));
}

}  // namespace

void apply_theme(Theme theme) {
  // Qt 6.4 tells the desktop's choice only through the palette that a program starts with.
  static const bool kDesktopIsDark = QApplication::palette().window().color().lightness() < 128;
  dark_theme = theme == Theme::kDark || (theme == Theme::kSystem && kDesktopIsDark);

  const QColor paper = colour_of(current_palette().paper), text = ink(Ink::kText), muted = ink(Ink::kGrey);
  QPalette palette(paper, dark_theme ? paper.darker(135) : mixed(paper, muted, 0.07F));
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
    palette.setColor(role, text);
    palette.setColor(QPalette::Disabled, role, mixed(paper, muted, 0.7F));
  }
  palette.setColor(QPalette::Base, paper);
  palette.setColor(QPalette::PlaceholderText, muted);
  palette.setColor(QPalette::Highlight, ink(Ink::kBlue));
  palette.setColor(QPalette::HighlightedText, paper);

  const std::map<QString, QColor> colours{{"@paper", paper},
                                          {"@text", text},
                                          {"@muted", muted},
                                          {"@line", colour_of(current_palette().grid)},
                                          {"@edge", mixed(paper, muted, 0.45F)},
                                          {"@accent", ink(Ink::kBlue)},
                                          {"@tint", mixed(paper, ink(Ink::kBlue), 0.15F)},
                                          {"@warning", ink(Ink::kVermilion)},
                                          {"@blush", mixed(paper, ink(Ink::kVermilion), 0.15F)}};
  QString sheet = kStyleSheet;
  for (const auto& [name, colour] : colours) sheet.replace(name, colour.name());

  QFont font = QApplication::font();
  font.setPointSizeF(std::max(font.pointSizeF(), 10.0));
  QApplication::setStyle("Fusion");
  QApplication::setFont(font);
  QApplication::setPalette(palette);
  qApp->setStyleSheet(sheet);
}

const chart::Palette& current_palette() { return dark_theme ? chart::dark_palette() : chart::light_palette(); }

QColor colour_of(chart::Colour colour) { return {colour.red, colour.green, colour.blue, qRound(colour.opacity * 255)}; }

QColor ink(Ink ink) { return colour_of(current_palette()[ink]); }

QFont pixel_font(double pixels, bool bold) {
  QFont font = QApplication::font();
  font.setPixelSize(std::max(1, qRound(pixels)));
  font.setBold(bold);
  return font;
}

}  // namespace leadline::ui
