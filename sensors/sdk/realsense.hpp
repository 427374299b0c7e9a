#pragma once

#include <librealsense2/rs.hpp>

#include "sensors/sources/backend.hpp"

namespace leadline::sensors {

/// Starts one of the context's cameras. Tests pass a context that holds a software device.
std::unique_ptr<DepthStream> open_realsense(const rs2::context& context, const SourceOptions& options);

}  // namespace leadline::sensors
