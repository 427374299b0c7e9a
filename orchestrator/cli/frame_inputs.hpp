#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "orchestrator/cli/command.hpp"

// What the commands on depth frames share.
namespace leadline::cli {

inline const Option kUnitMm = {"--unit-mm", Value::kNumber,
                               "What one count of a 16-bit image stands for. Float images are in metres"};

struct FrameFile {
  std::filesystem::path path;
  std::filesystem::path name;  ///< Below the folder that was given, or else the file's own.
};

/// The files given, and those below the folders given whose names are `wanted`. Refuses a folder with none.
std::vector<FrameFile> frame_files(const Json& paths, bool (*wanted)(const std::filesystem::path&));

/// Runs `work(index, result)` for every file on all cores. One that fails is reported, and does not stop the others.
/// Returns the results, each with `file` and perhaps `error`.
Json for_each_file(const std::vector<FrameFile>& files, const std::string& label,
                   const std::function<void(std::size_t, Json&)>& work, ExitStatus& status);

}  // namespace leadline::cli
