#include "sensors/sources/backend.hpp"

#include <array>
#include <cstdlib>
#include <deque>
#include <future>

#include <dlfcn.h>
#include <fmt/core.h>

#include "sensors/sources/loose_thread.hpp"
#include "sensors/sources/v4l2.hpp"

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

/// The dynamic loader does not look where ./dev puts librealsense, but accepts a library that is already loaded.
const Backend& load_realsense() {
  const char* home = std::getenv("HOME");
  if (home != nullptr)
    dlopen(fmt::format("{}/.cache/leadline/librealsense/lib/librealsense2.so", home).c_str(), RTLD_NOW);
  return load_module(
      "realsense",
      "run `micromamba create -p ~/.cache/leadline/librealsense -c conda-forge 'librealsense=2.54.2=*cpu'`");
}

}  // namespace

const Backend& backend(std::string_view source) {
  if (source == "realsense") return load_realsense();
  if (source == "openni2") return load_module(source, "install Debian's libopenni2-dev");
  static constexpr Backend kV4l2{[] { return list_v4l2(); },
                                 [](const SourceOptions& options) { return open_v4l2(options); }, nullptr};
  return kV4l2;
}

CameraSurvey survey_cameras() {
  static constexpr std::array kSources = {"realsense", "openni2", "v4l2"};
  std::vector<std::future<std::vector<AttachedCamera>>> answers;
  std::deque<LooseThread> threads;
  for (const char* source : kSources) {
    auto ask =
        std::make_shared<std::packaged_task<std::vector<AttachedCamera>()>>([=] { return backend(source).list(); });
    answers.push_back(ask->get_future());
    threads.emplace_back([ask] { (*ask)(); });
  }
  const Instant deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  CameraSurvey survey;
  for (std::size_t index = 0; index < answers.size(); ++index) {
    try {
      if (answers[index].wait_until(deadline) != std::future_status::ready) {
        throw CameraUnavailable(fmt::format("The {} SDK does not answer; plug its camera in again.", kSources[index]));
      }
      std::ranges::move(answers[index].get(), std::back_inserter(survey.cameras));
    } catch (const std::exception& error) {
      survey.notes.emplace_back(error.what());
    }
  }
  return survey;
}

}  // namespace leadline::sensors
