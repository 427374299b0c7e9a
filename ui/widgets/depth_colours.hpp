#pragma once

#include <QImage>

namespace leadline::ui {

/// Colours a 16-bit grey image of depths: `near` and nearer is light, `far` and beyond is dark, and 0 is black.
QImage colour_depths(const QImage& depths, double near, double far);

/// The same over the depths that the image holds, leaving out the stray hundredth at either end.
QImage colour_depths(const QImage& depths);

}  // namespace leadline::ui
