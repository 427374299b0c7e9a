#pragma once

#include <QColor>
#include <QFont>

#include "orchestrator/present/chart/palette.hpp"

namespace leadline::ui {

enum class Theme { kSystem, kLight, kDark };

/// Styles every window of the program.
void apply_theme(Theme theme);

/// The colours in force, which widgets and charts share.
const chart::Palette& current_palette();
QColor colour_of(chart::Colour colour);
QColor ink(chart::Ink ink);

QFont pixel_font(double pixels, bool bold = false);

}  // namespace leadline::ui
