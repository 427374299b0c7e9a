#pragma once

#include "sensors/sources/backend.hpp"

namespace leadline::sensors {

/// The kernel's ioctl. Tests stand in for a driver here.
using Ioctl = std::function<int(int descriptor, unsigned long request, void* argument)>;
int kernel_ioctl(int descriptor, unsigned long request, void* argument);

/// The video devices in `folder` that offer Z16.
std::vector<AttachedCamera> list_v4l2(const std::filesystem::path& folder = "/dev", const Ioctl& ioctl = kernel_ioctl);

/// Needs the options' path and unit. The driver knows neither the unit nor the lens.
std::unique_ptr<DepthStream> open_v4l2(const SourceOptions& options, const Ioctl& ioctl = kernel_ioctl);

const Backend& v4l2_backend();

}  // namespace leadline::sensors
