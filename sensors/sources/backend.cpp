#include "sensors/sources/backend.hpp"

#include <cstdlib>

#include <dlfcn.h>
#include <fmt/core.h>

namespace leadline::sensors {
namespace {

/// Modules lie beside the program in a build, and in the library folder once installed.
const Backend& load_module(std::string_view source, std::string_view how_to_get_sdk) {
  const std::filesystem::path beside = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const std::filesystem::path& folder : {beside, beside / LEADLINE_MODULES_FROM_PROGRAM}) {
    const std::filesystem::path file = folder / fmt::format("leadline-{}.so", source);
    if (!std::filesystem::exists(file)) continue;
    void* module = dlopen(file.c_str(), RTLD_NOW);
    if (module == nullptr) {
      throw CameraUnavailable(fmt::format("The {} SDK cannot be loaded ({}); {}.", source, dlerror(), how_to_get_sdk));
    }
    return *reinterpret_cast<decltype(&leadline_backend)>(dlsym(module, "leadline_backend"))();
  }
  throw CameraUnavailable(
      fmt::format("Leadline was built without the {} SDK; {}, and build it again.", source, how_to_get_sdk));
}

}  // namespace

/// The dynamic loader does not look where ./dev puts librealsense, but accepts a library that is already loaded.
const Backend& realsense_backend() {
  const char* home = std::getenv("HOME");
  if (home != nullptr)
    dlopen(fmt::format("{}/.cache/leadline/librealsense/lib/librealsense2.so", home).c_str(), RTLD_NOW);
  return load_module(
      "realsense",
      "run `micromamba create -p ~/.cache/leadline/librealsense -c conda-forge 'librealsense=2.54.2=*cpu'`");
}

const Backend& openni2_backend() { return load_module("openni2", "install Debian's libopenni2-dev"); }

}  // namespace leadline::sensors
