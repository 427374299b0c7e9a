#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "orchestrator/common/fields.hpp"
#include "orchestrator/table/measurements.hpp"

namespace leadline {

/// A study's `camera` table.
struct CameraSpec {
  CameraSpec(const Fields& study, std::uint64_t planner_seed);

  std::string source;
  std::string type;
  std::string serial;
  std::string path;
  std::string curve;
  std::uint64_t seed = 0;
  MeasurementOptions columns;
  double origin_offset_mm = 0;
  double warm_up_s = 0;

  bool simulated() const { return source == "simulated"; }
};

/// What a camera is told of the placement that it is to read.
struct Shot {
  std::optional<double> true_mm;   ///< As the operator measured it.
  std::optional<double> asked_mm;  ///< For a camera that places the board itself.
  std::int64_t sample = 0;         ///< The number that the sample will get, which seeds a simulated reading.
  std::set<std::size_t> used_rows;
};

struct Capture {
  double true_mm = 0;
  std::vector<double> readings_mm;  ///< Empty when a recording has no placement left.
  std::optional<std::size_t> row;   ///< Of a recording.
};

/// Gives the readings of a placement. `capture` may block, and is called with no study locked.
class Camera {
 public:
  virtual ~Camera() = default;
  virtual Capture capture(const Shot& shot) = 0;
};

/// Throws std::invalid_argument for a `manual` camera, and for a table that cannot be read.
std::shared_ptr<Camera> open_camera(const CameraSpec& spec);

}  // namespace leadline
