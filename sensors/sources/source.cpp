#include "sensors/sources/frame_files.hpp"
#include "sensors/sources/kinds.hpp"

namespace leadline::sensors {

bool is_recorded(const SourceOptions& options) {
  return options.source == "folder" ? options.replay : is_recording_name(options.path);
}

std::unique_ptr<FrameSource> open_source(const SourceOptions& options) {
  if (options.source == "folder") return options.replay ? replayed_folder(options) : watched_folder(options);
  if (is_recorded(options)) return replayed_recording(options);
  return live_source(backend(options.source).open(options), options);
}

}  // namespace leadline::sensors
