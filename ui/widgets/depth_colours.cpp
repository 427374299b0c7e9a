#include "ui/widgets/depth_colours.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "ui/widgets/theme.hpp"

namespace leadline::ui {
namespace {

std::span<const quint16> depth_row(const QImage& depths, int y) {
  return {reinterpret_cast<const quint16*>(depths.constScanLine(y)), static_cast<std::size_t>(depths.width())};
}

}  // namespace

QImage colour_depths(const QImage& depths, double near, double far) {
  QImage image(depths.size(), QImage::Format_RGB32);
  for (int y = 0; y < image.height(); ++y) {
    std::ranges::transform(depth_row(depths, y), reinterpret_cast<QRgb*>(image.scanLine(y)), [&](quint16 depth) {
      return depth == 0 ? qRgb(0, 0, 0) : colour_of(chart::heat_colour((far - depth) / (far - near))).rgb();
    });
  }
  return image;
}

QImage colour_depths(const QImage& depths) {
  std::vector<quint16> known;
  for (int y = 0; y < depths.height(); ++y)
    std::ranges::remove_copy(depth_row(depths, y), std::back_inserter(known), 0);
  if (known.empty()) return colour_depths(depths, 0, 1);
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(known, known.begin() + rank);
    return known[rank];
  };
  const std::size_t strays = known.size() / 100;
  // A count to spare at each end, so that a small object still stands out from an even background.
  return colour_depths(depths, ranked(strays) - 1, ranked(known.size() - 1 - strays) + 1);
}

}  // namespace leadline::ui
