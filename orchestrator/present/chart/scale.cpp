#include "orchestrator/present/chart/scale.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace leadline::chart {
namespace {

double round_step(double at_least) {
  const double power = std::pow(10.0, std::floor(std::log10(at_least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * power >= at_least * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

std::string tick_label(double value, double step, bool percent) {
  const double factor = percent ? 100 : 1;
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(step * factor) - 1e-9)));
  const double size = std::abs(value * factor);
  const std::string digits =
      decimals > 6 || size >= 1e9 ? fmt::format("{:.6g}", size) : fmt::format("{:.{}f}", size, decimals);
  return (value < 0 ? "−" : "") + digits + (percent ? "%" : "");
}

Scale category_scale(const std::vector<std::string>& categories, double most_ticks) {
  Scale scale{.min = -0.5, .max = categories.size() - 0.5};
  const auto stride = static_cast<std::size_t>(std::ceil(categories.size() / (2 * most_ticks)));
  for (std::size_t i = 0; i < categories.size(); i += stride) {
    scale.ticks.push_back({static_cast<double>(i), categories[i]});
  }
  return scale;
}

}  // namespace

void Extent::include(double value) {
  if (!std::isfinite(value)) return;
  min = std::min(min, value);
  max = std::max(max, value);
}

void Extent::include(const Values& values) {
  for (const double value : values) include(value);
}

Scale make_scale(const Axis& axis, Extent data, double margin, double most_ticks) {
  most_ticks = std::max(most_ticks, 2.5);
  if (!axis.categories.empty()) return category_scale(axis.categories, most_ticks);

  if (data.min > data.max) data = {0, 1};
  const double padding = margin * (axis.max.value_or(data.max) - axis.min.value_or(data.min));
  Scale scale{.min = axis.min.value_or(data.min - padding), .max = axis.max.value_or(data.max + padding)};
  if (scale.max - scale.min <= 1e-12 * std::abs(scale.min)) {
    const double room = std::max(1.0, 0.1 * std::abs(scale.min));
    scale.max = scale.min + room;
    if (!axis.min) scale.min -= room;
  }
  if (axis.ticks == Axis::Ticks::kNone) return scale;

  double step = round_step((scale.max - scale.min) / most_ticks);
  if (axis.ticks == Axis::Ticks::kWhole) step = std::max(step, 1.0);
  const double first = std::ceil(scale.min / step - 1e-9);
  for (int i = 0; first + i <= scale.max / step + 1e-9; ++i) {
    const double value = (first + i) * step;
    scale.ticks.push_back({value, tick_label(value, step, axis.ticks == Axis::Ticks::kPercent)});
  }
  return scale;
}

}  // namespace leadline::chart
