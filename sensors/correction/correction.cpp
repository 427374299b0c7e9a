#include "sensors/correction/correction.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string_view>

#include <fmt/core.h>

namespace leadline::sensors {
namespace {

/// Two neighbouring rows, and how far a key lies from the first to the second. Past the ends, the nearest row.
template <class Row>
struct Between {
  Between(const std::vector<Row>& rows, double Row::* key, double at) {
    const auto next = std::ranges::upper_bound(rows, at, {}, key);
    low = next == rows.begin() ? &rows.front() : &next[-1];
    high = next == rows.end() ? &rows.back() : &*next;
    share = low == high ? 0 : (at - low->*key) / (high->*key - low->*key);
  }

  double operator()(double Row::* column) const { return low->*column + share * (high->*column - low->*column); }

  const Row* low;
  const Row* high;
  double share;
};

enum class Column { kAny, kNotNegative, kRising };

template <class Row>
void check_column(const std::vector<Row>& rows, double Row::* column, std::string_view name, Column kind) {
  constexpr double kLargest = 1e18;  // Frames are corrected in single precision.
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double value = rows[row].*column;
    const auto refuse = [&](std::string_view rule) {
      throw std::invalid_argument(fmt::format("{}[{}] is {}, and must {}.", name, row, value, rule));
    };
    if (!(std::abs(value) < kLargest)) refuse("be a finite number of ordinary size");
    if (kind == Column::kNotNegative && value < 0) refuse("not be negative");
    if (kind == Column::kRising && row > 0 && value <= rows[row - 1].*column) refuse("be above the value before it");
  }
}

}  // namespace

std::optional<CorrectedReading> Correction::correct(double reading_mm) const {
  if (!(reading_mm >= min_reading_mm() && reading_mm <= max_reading_mm())) return std::nullopt;
  const Between between(table, &CorrectedReading::reading_mm, reading_mm);
  return CorrectedReading{reading_mm, between(&CorrectedReading::corrected_mm),
                          between(&CorrectedReading::variance_mm2),
                          between(&CorrectedReading::systematic_variance_mm2)};
}

std::optional<CorrectedReading> Correction::correct_pixel(double reading_mm) const {
  auto result = correct(reading_mm);
  if (result && !pixel_noise.empty()) {
    const double sd_mm = Between(pixel_noise, &PixelNoise::distance_mm, result->corrected_mm)(&PixelNoise::sd_mm);
    result->variance_mm2 += sd_mm * sd_mm;
  }
  return result;
}

void Correction::check() const {
  if (table.size() < 2) throw std::invalid_argument("table must have at least two rows.");
  check_column(table, &CorrectedReading::reading_mm, "table.reading_mm", Column::kRising);
  check_column(table, &CorrectedReading::corrected_mm, "table.corrected_mm", Column::kAny);
  check_column(table, &CorrectedReading::variance_mm2, "table.variance_mm2", Column::kNotNegative);
  check_column(table, &CorrectedReading::systematic_variance_mm2, "table.systematic_variance_mm2",
               Column::kNotNegative);
  check_column(pixel_noise, &PixelNoise::distance_mm, "pixel_noise.distance_mm", Column::kRising);
  check_column(pixel_noise, &PixelNoise::sd_mm, "pixel_noise.sd_mm", Column::kNotNegative);
}

}  // namespace leadline::sensors
