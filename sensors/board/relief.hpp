#pragma once

#include <optional>
#include <vector>

#include "sensors/board/board.hpp"

namespace leadline::sensors {

/// How far each cell of a grid lies behind a plane, as a share of the depth. Cells count row by row.
struct Relief {
  int columns = 0;
  int rows = 0;
  std::vector<float> misfits;  ///< NaN where a cell has no depth near the plane.
};

/// A convex part of a relief that stands in front of the rest.
struct RaisedArea {
  std::vector<int> cells;  ///< In order, and without those on its edge, which may show both depths.
  int area = 0;            ///< In cells, with the edge.
  double height = 0;       ///< As a share of the depth.
};

/// Smaller steps are taken for the camera's own pattern. As a share of the depth.
inline constexpr double kMinStepHeight = 0.001;

/// Finds a board before a wall that is too near for single pixels to tell them apart. The area must hold `aim`, given
/// in cells, stand out from the relief's own noise, and end in a step, which a lens's smooth bulge does not.
std::optional<RaisedArea> find_raised_area(const Relief& relief, const Pixel& aim);

/// Of the plane through `cells`, at a position given in cells. It allows for noise that neighbouring cells share, as
/// they do in a stereo camera.
double standard_error(const Relief& relief, const std::vector<int>& cells, const Pixel& at);

}  // namespace leadline::sensors
