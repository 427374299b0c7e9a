// Through the sensor API: rs2::pipeline drops frames of a recording, and does not see software devices.
#include "sensors/sdk/realsense.hpp"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "sensors/sdk/choose_camera.hpp"

namespace leadline::sensors {
namespace {

CameraIdentity describe_device(const rs2::device& device) {
  const auto info = [&](rs2_camera_info field) {
    return std::string(device.supports(field) ? device.get_info(field) : "");
  };
  constexpr std::string_view kBrand = "Intel RealSense ";
  const std::string name = info(RS2_CAMERA_INFO_NAME);
  return {.source = "realsense",
          .type = name.starts_with(kBrand) ? name.substr(kBrand.size()) : name,
          .serial = info(RS2_CAMERA_INFO_SERIAL_NUMBER),
          .firmware = info(RS2_CAMERA_INFO_FIRMWARE_VERSION)};
}

std::vector<AttachedCamera> describe_devices(const rs2::device_list& devices) {
  std::vector<AttachedCamera> cameras;
  for (const rs2::device& device : devices) cameras.push_back({describe_device(device)});
  return cameras;
}

/// A device's depth sensor, open in one mode.
class DepthSensor {
 public:
  DepthSensor(const rs2::device& device, int width, int height) : device_(device) {
    choose_mode(width, height);
    // Metres in single precision: rounding gives 0.1 mm back where the SDK says 0.099999997.
    unit_mm_ = std::round(1e9 * sensor_.get_option(RS2_OPTION_DEPTH_UNITS)) / 1e6;
    const rs2_intrinsics lens = mode().get_intrinsics();
    if (lens.fx > 0) intrinsics_ = {lens.fx, lens.fy, lens.ppx, lens.ppy};
    sensor_.open(profile_);
  }

  ~DepthSensor() {
    // Each of these throws when the camera is gone or the recording has ended, which leaves nothing to undo.
    rs2_error* error = nullptr;
    for (const auto end : {rs2_stop, rs2_close}) {
      end(sensor_.get().get(), &error);
      rs2_free_error(std::exchange(error, nullptr));
    }
  }
  DepthSensor(const DepthSensor&) = delete;
  DepthSensor& operator=(const DepthSensor&) = delete;

  void start(auto receive) const { sensor_.start(std::move(receive)); }

  CameraIdentity identity() const {
    CameraIdentity camera = describe_device(device_);
    camera.width = mode().width();
    camera.height = mode().height();
    camera.unit_mm = unit_mm_;
    if (sensor_.supports(RS2_OPTION_VISUAL_PRESET)) {
      const float preset = sensor_.get_option(RS2_OPTION_VISUAL_PRESET);
      const char* name = sensor_.get_option_value_description(RS2_OPTION_VISUAL_PRESET, preset);
      camera.preset = name != nullptr ? name : fmt::format("{}", preset);  // A recording keeps only the number.
    }
    return camera;
  }

  DepthFrame copy(const rs2::video_frame& video) const {
    DepthFrame frame =
        copy_frame(video.get_data(), video.get_width(), video.get_height(), video.get_stride_in_bytes(), unit_mm_);
    frame.intrinsics = intrinsics_;
    return frame;
  }

  /// False for a frame that was cut short on the cable.
  static bool is_whole(const rs2::video_frame& video) {
    return video && (video.get_data_size() == 0 ||  // A software device lends its pixels and reports no size.
                     video.get_data_size() >= video.get_stride_in_bytes() * video.get_height());
  }

 private:
  rs2::video_stream_profile mode() const { return profile_.as<rs2::video_stream_profile>(); }

  /// The SDK's default mode if it will do, else the nearest to 30 frames a second.
  void choose_mode(int width, int height) {
    const auto rank = [](const rs2::stream_profile& profile) {
      return profile.is_default() ? -1 : std::abs(profile.fps() - 30);
    };
    for (const rs2::sensor& sensor : device_.query_sensors()) {
      for (const rs2::stream_profile& profile : sensor.get_stream_profiles()) {
        if (profile.stream_type() != RS2_STREAM_DEPTH || profile.format() != RS2_FORMAT_Z16) continue;
        const auto video = profile.as<rs2::video_stream_profile>();
        if (width > 0 && (video.width() != width || video.height() != height)) continue;
        if (!profile_ || rank(profile) < rank(profile_)) sensor_ = sensor, profile_ = profile;
      }
    }
    if (profile_) return;
    if (width == 0) throw CameraUnavailable("The camera has no Z16 depth stream.");
    throw CameraUnavailable(
        fmt::format("The camera has no {} x {} depth mode; some need a USB 3 port.", width, height));
  }

  rs2::device device_;
  rs2::sensor sensor_;
  rs2::stream_profile profile_;
  double unit_mm_ = 0;
  std::optional<Intrinsics> intrinsics_;
};

class RealSenseStream : public DepthStream {
 public:
  RealSenseStream(rs2::context context, const rs2::device& device, const SourceOptions& options)
      : context_(std::move(context)), sensor_(device, options.width, options.height) {
    sensor_.start(queue_);
  }

  CameraIdentity identity() const override { return sensor_.identity(); }

  std::optional<DepthFrame> read() override {
    rs2::frame frame;
    if (!queue_.try_wait_for_frame(&frame, kReadTimeoutMs) || !DepthSensor::is_whole(frame)) return std::nullopt;
    return sensor_.copy(frame);
  }

 private:
  rs2::context context_;
  rs2::frame_queue queue_{1};  ///< A new frame pushes out an unread one.
  DepthSensor sensor_;
};

CameraIdentity play_bag(const std::filesystem::path& path, const FrameVisitor& visit) {
  struct Progress {
    std::mutex mutex;
    std::condition_variable changed;
    bool done = false;
  };
  const auto progress = std::make_shared<Progress>();  // The SDK's threads may call back after this returns.
  rs2::context context;
  rs2::playback playback = context.load_device(path);
  playback.set_real_time(false);
  playback.set_status_changed_callback([progress](rs2_playback_status status) {
    const std::lock_guard lock(progress->mutex);
    progress->done |= status == RS2_PLAYBACK_STATUS_STOPPED;
    progress->changed.notify_all();
  });
  const DepthSensor sensor(playback, 0, 0);
  CameraIdentity camera = sensor.identity();
  sensor.start([progress, &sensor, &visit](const rs2::frame& frame) {
    const std::lock_guard lock(progress->mutex);
    if (!progress->done && DepthSensor::is_whole(frame)) progress->done = !visit(sensor.copy(frame));
    progress->changed.notify_all();
  });
  std::unique_lock lock(progress->mutex);
  progress->changed.wait(lock, [&] { return progress->done; });
  return camera;
}

}  // namespace

std::unique_ptr<DepthStream> open_realsense(const rs2::context& context, const SourceOptions& options) {
  try {
    const rs2::device_list devices = context.query_devices();
    const std::size_t chosen = choose_camera(describe_devices(devices), options.serial);
    return std::make_unique<RealSenseStream>(context, devices[chosen], options);
  } catch (const rs2::error& error) {
    throw CameraUnavailable(fmt::format(
        "The camera cannot be started; check its cable, and that no other program or study is using it ({}).",
        error.what()));
  }
}

}  // namespace leadline::sensors

const leadline::sensors::Backend* leadline_backend() {
  using namespace leadline::sensors;
  static constexpr Backend kBackend{[] { return describe_devices(rs2::context().query_devices()); },
                                    [](const SourceOptions& options) { return open_realsense({}, options); }, play_bag};
  return &kBackend;
}
