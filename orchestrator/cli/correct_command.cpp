// `leadline correct`: applies a correction to depth images.
#include <set>

#include <fmt/core.h>
#include <sys/stat.h>

#include "orchestrator/studies/capture/camera_spec.hpp"
#include "orchestrator/cli/frame_inputs.hpp"
#include "orchestrator/api/files.hpp"
#include "sensors/correction/correction_file.hpp"
#include "sensors/correction/frame_corrector.hpp"
#include "sensors/files/depth_image.hpp"

namespace leadline::cli {
namespace {

std::filesystem::path sd_image_of(std::filesystem::path image) {
  return image.replace_extension(".sd" + image.extension().string());
}

/// The same for every name of a file, through links too.
std::optional<std::pair<dev_t, ino_t>> file_identity(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

/// Before anything is written: no output may fall on an input or on another output.
void check_outputs(const std::vector<FrameFile>& files, const std::filesystem::path& output, bool with_sd) {
  std::set<std::pair<dev_t, ino_t>> inputs;
  for (const FrameFile& file : files) {
    if (const auto identity = file_identity(file.path)) inputs.insert(*identity);
  }
  std::set<std::filesystem::path> written;
  const auto check = [&](const std::filesystem::path& target) {
    if (const auto identity = file_identity(target); identity && inputs.contains(*identity)) {
      throw std::invalid_argument(fmt::format(
          "{} is one of the inputs, which are never overwritten; choose another --output.", target.string()));
    }
    if (!written.insert(target).second) {
      throw std::invalid_argument(
          fmt::format("Two inputs would both be written to {}; give the folder that holds both, or correct them apart.",
                      target.string()));
    }
  };
  for (const FrameFile& file : files) {
    check(output / file.name);
    if (with_sd) check(sd_image_of(output / file.name));
  }
}

/// Frames in an output folder below a folder of inputs are an earlier run's, and must not be corrected twice.
void drop_earlier_outputs(std::vector<FrameFile>& files, const std::filesystem::path& output) {
  const auto folder = file_identity(output);
  std::erase_if(files, [&](const FrameFile& file) {
    std::filesystem::path above = file.path;
    for (std::filesystem::path rest = file.name.parent_path(); folder && !rest.empty(); rest = rest.parent_path()) {
      above = above.parent_path();
      if (file_identity(above) == folder) return true;
    }
    return false;
  });
}

ExitStatus correct_frames(const Invocation& invocation) {
  const Fields arguments(invocation.arguments, "", {"correction", "frames", "unit_mm", "output", "sd", "any_size"});
  const sensors::Correction correction = sensors::load_correction(arguments.text("correction"));
  const std::optional<double> unit_mm = read_unit_mm(arguments);
  const std::filesystem::path output = arguments.text("output");
  std::vector<FrameFile> files = frame_files(arguments.required("frames"), sensors::is_image_name);
  drop_earlier_outputs(files, output);
  check_outputs(files, output, arguments.flag("sd"));
  const sensors::FrameCorrector of_metres(correction, sensors::kMetreMm);
  const sensors::FrameCorrector of_counts(correction, unit_mm.value_or(sensors::kMetreMm));

  const auto correct_file = [&](std::size_t index, Json& result) {
    auto [frame, format] = sensors::load_depth_image(files[index].path, unit_mm);
    const sensors::FrameCorrector& corrector = frame.unit_mm == unit_mm ? of_counts : of_metres;
    const auto sd = arguments.flag("sd") ? std::optional(corrector.standard_deviation(frame)) : std::nullopt;
    const sensors::PixelTally tally = corrector.correct(frame, arguments.flag("any_size"));
    const std::filesystem::path target = output / files[index].name;
    std::error_code left_to_the_write;
    std::filesystem::create_directories(target.parent_path(), left_to_the_write);
    write_file(target, sensors::encode_depth_image(frame, format));
    if (sd) write_file(sd_image_of(target), sensors::encode_depth_image(*sd, format));
    result = {
        {"output", target}, {"corrected", tally.corrected}, {"out_of_range", tally.outside}, {"holes", tally.holes}};
  };
  ExitStatus status = kDone;
  Json reply = {{"files", for_each_file(files, "Correcting", correct_file, status)}};
  const auto total = [&](const char* key) {
    std::size_t sum = 0;
    for (const Json& file : reply["files"]) sum += file.value(key, std::size_t{0});
    reply[key] = sum;
    return sum;
  };
  const auto done = std::ranges::count_if(reply["files"], [](const Json& file) { return file.contains("output"); });
  const std::string text = fmt::format(
      "Wrote {} of {} frames to {}. Pixels: {} corrected, {} left unchanged outside {:.0f} to {:.0f} mm, {} holes.",
      done, files.size(), output.string(), total("corrected"), total("out_of_range"), correction.min_reading_mm(),
      correction.max_reading_mm(), total("holes"));
  reply["frames"] = done;
  invocation.print(reply, text);
  return status;
}

}  // namespace

std::vector<Command> correct_commands() {
  return {{.name = "correct",
           .summary = "Apply a correction to depth images",
           .options = {{"CORRECTION", Value::kPath, "From `leadline export NAME --output FILE.json`", true},
                       {"FRAMES", Value::kPaths, "PNG, TIFF, PGM or .npy files, or folders of them", true},
                       kUnitMm,
                       {"--output", Value::kPath, "The folder for the corrected frames, which keep their names", true},
                       {"--sd", Value::kFlag, "Write each pixel's standard deviation beside each, as NAME.sd.png"},
                       {"--any-size", Value::kFlag,
                        "The correction fits frames of another size than it was measured with"}},
           .run = correct_frames,
           .uses_lab = false,
           .example = "leadline correct cam-07.json frames/ --unit-mm 1 --output corrected/"}};
}

}  // namespace leadline::cli
