#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/formats/table/measurements.hpp"
#include "sensors/board/board_meter.hpp"
#include "sensors/sources/source.hpp"

namespace leadline {

/// A study's `camera` table.
struct CameraSpec : sensors::SourceOptions {
  CameraSpec(const Fields& study, std::uint64_t planner_seed);

  std::string type;
  double origin_offset_mm = 0;
  double warm_up_s = 0;

  std::string curve;
  std::uint64_t seed = 0;
  std::optional<bool> render;
  MeasurementOptions columns;

  std::size_t frames = 0;
  sensors::Aim aim;
  sensors::BoardLimits limits;

  bool simulated() const { return source == "simulated"; }
  /// Whether it answers with a recorded placement, true distance included.
  bool replays_placements() const { return source == "table" || replay; }
  bool places_board() const { return simulated() || replays_placements(); }
  /// Whether it is a device or a watched folder.
  bool live() const { return source != "manual" && !places_board() && !sensors::is_recorded(*this); }
};

// These read keys that a study and `leadline measure` share.
std::optional<double> read_unit_mm(const Fields& fields);
std::optional<sensors::Intrinsics> read_intrinsics(const Fields& fields);
sensors::Aim read_aim(const Fields& fields);

}  // namespace leadline
