#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace leadline {

/// Each is needed only where the header does not say.
struct MeasurementOptions {
  std::string true_column;
  std::string reading_column;
  std::string unit;  ///< m, cm or mm, for a column whose name gives none.
};

struct TablePlacement {
  double true_mm = 0;
  std::vector<double> readings_mm;  ///< At least one.
  std::size_t line = 0;             ///< Of its first reading.
};

/// At least one placement, in the table's order. Rows that share a `placement` (in Leadline's own export, a `sample`)
/// are repeated readings. Without such a column, so are consecutive rows at one true distance.
std::vector<TablePlacement> read_measurements(std::string_view bytes, const std::string& source,
                                              const MeasurementOptions& options = {});

}  // namespace leadline
