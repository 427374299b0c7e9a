#include "orchestrator/cli/frame_inputs.hpp"

#include <fmt/core.h>

#include "orchestrator/cli/terminal.hpp"
#include "orchestrator/api/refusal.hpp"
#include "planner/numeric/parallel.hpp"
#include "sensors/files/depth_image.hpp"

namespace leadline::cli {

std::vector<FrameFile> frame_files(const Json& paths, bool (*wanted)(const std::filesystem::path&)) {
  std::vector<FrameFile> files;
  for (const Json& given : paths) {
    const std::filesystem::path path = given.get<std::string>();
    if (std::error_code unreadable; !std::filesystem::is_directory(path, unreadable)) {
      files.push_back({path, path.filename()});
      continue;
    }
    const std::vector<std::filesystem::path> below = sensors::files_below(path, wanted);
    if (below.empty())
      throw std::invalid_argument(fmt::format("{} holds no PNG, TIFF, PGM or .npy file.", path.string()));
    for (const std::filesystem::path& file : below) files.push_back({file, file.lexically_relative(path)});
  }
  return files;
}

Json for_each_file(const std::vector<FrameFile>& files, const std::string& label,
                   const std::function<void(std::size_t, Json&)>& work, ExitStatus& status) {
  Json::array_t results(files.size());
  std::vector<ExitStatus> statuses(files.size(), kDone);
  {
    Progress progress(label, files.size());
    planner::parallel_for(files.size(), [&](std::size_t index) {
      const std::string file = files[index].path;
      try {
        work(index, results[index]);
      } catch (const std::exception& error) {
        const std::string message = error.what();
        results[index]["error"] = message.starts_with(file) ? message : fmt::format("{}: {}", file, message);
        statuses[index] = Refusal::from(error).status < 500 ? kBadInput : kFailed;
      }
      results[index]["file"] = file;
      progress.advance();
    });
  }
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (results[index].contains("error")) say("leadline: " + results[index]["error"].get<std::string>());
    status = std::max(status, statuses[index]);
  }
  return results;
}

}  // namespace leadline::cli
