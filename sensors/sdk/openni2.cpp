#include <array>
#include <cmath>
#include <mutex>
#include <thread>
#include <utility>

#include <OpenNI.h>

#include "sensors/sdk/choose_camera.hpp"

namespace leadline::sensors {
namespace {

void check_openni(openni::Status status, std::string_view failure) {
  if (status == openni::STATUS_OK) return;
  std::string cause = openni::OpenNI::getExtendedError();
  std::erase_if(cause, [](char letter) { return letter == '\t' || letter == '\n'; });
  throw CameraUnavailable(fmt::format("{} ({}).", failure, cause.empty() ? "OpenNI gives no cause" : cause));
}

/// Never shut down: another thread may still be inside the SDK.
void start_openni() {
  static std::once_flag once;
  std::call_once(once, [] { check_openni(openni::OpenNI::initialize(), "OpenNI cannot start"); });
}

CameraIdentity describe_openni_device(const openni::Device& device) {
  const auto text = [&](int property) {
    std::array<char, ONI_MAX_STR> value{};
    int size = ONI_MAX_STR - 1;
    return std::string(device.getProperty(property, value.data(), &size) == openni::STATUS_OK ? value.data() : "");
  };
  return {.source = "openni2",
          .type = device.isFile() ? "" : device.getDeviceInfo().getName(),
          .serial = text(openni::DEVICE_PROPERTY_SERIAL_NUMBER),
          .firmware = text(openni::DEVICE_PROPERTY_FIRMWARE_VERSION)};
}

std::vector<AttachedCamera> list_openni() {
  start_openni();
  openni::Array<openni::DeviceInfo> devices;
  openni::OpenNI::enumerateDevices(&devices);
  std::vector<AttachedCamera> cameras;
  for (int index = 0; index < devices.getSize(); ++index) {
    // The serial number can be read only from an open device.
    openni::Device device;
    const bool opened = device.open(devices[index].getUri()) == openni::STATUS_OK;
    cameras.push_back({opened ? describe_openni_device(device) : CameraIdentity{"openni2", devices[index].getName()},
                       devices[index].getUri()});
  }
  return cameras;
}

double openni_unit_mm(openni::PixelFormat format) {
  if (format == openni::PIXEL_FORMAT_DEPTH_1_MM) return 1;
  if (format == openni::PIXEL_FORMAT_DEPTH_100_UM) return 0.1;
  throw CameraUnavailable("The stream holds raw disparity, not depth.");
}

class OpenNiStream : public DepthStream {
 public:
  OpenNiStream(const std::string& uri, int width, int height) {
    start_openni();
    check_openni(device_.open(uri.c_str()), "OpenNI cannot open it");
    // One frame for each read. Repeating stays on: at the end of a file the player's thread would otherwise spin over
    // its list of streams, with no lock, and crash when this one is destroyed.
    if (device_.isFile()) device_.getPlaybackControl()->setSpeed(-1);
    check_openni(stream_.create(device_, openni::SENSOR_DEPTH), "It has no depth stream");
    if (!device_.isFile()) stream_.setMirroringEnabled(false);
    if (width > 0) {
      openni::VideoMode mode = stream_.getVideoMode();
      mode.setResolution(width, height);
      check_openni(stream_.setVideoMode(mode), fmt::format("The camera has no {} x {} depth mode", width, height));
    }
    check_openni(stream_.start(), "The camera cannot be started");
  }

  ~OpenNiStream() override {
    stream_.stop();
    // The player, and drivers modelled on OpenNI's sample, do not wait for their thread, and crash if destroyed first.
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
  }

  CameraIdentity identity() const override {
    CameraIdentity camera = describe_openni_device(device_);
    const openni::VideoMode mode = stream_.getVideoMode();
    camera.width = mode.getResolutionX();
    camera.height = mode.getResolutionY();
    camera.unit_mm = openni_unit_mm(mode.getPixelFormat());
    return camera;
  }

  std::optional<DepthFrame> read() override { return read_within(kReadTimeoutMs); }

  /// `readFrame` alone would wait for ever on a camera that is gone.
  std::optional<DepthFrame> read_within(int timeout_ms) {
    openni::VideoStream* streams = &stream_;
    int ready = 0;
    if (openni::OpenNI::waitForAnyStream(&streams, 1, &ready, timeout_ms) != openni::STATUS_OK) return std::nullopt;
    openni::VideoFrameRef video;
    check_openni(stream_.readFrame(&video), "The camera cannot be read");
    if (device_.isFile() && std::exchange(last_index_, video.getFrameIndex()) >= video.getFrameIndex())
      return std::nullopt;
    const int width = video.getWidth(), height = video.getHeight(), stride = video.getStrideInBytes();
    if (width <= 0 || height <= 0 || stride / 2 < width || video.getDataSize() / height < stride) return std::nullopt;
    const openni::VideoMode& mode = video.getVideoMode();
    DepthFrame frame = copy_frame(video.getData(), width, height, stride, openni_unit_mm(mode.getPixelFormat()));
    const double across = stream_.getHorizontalFieldOfView(), down = stream_.getVerticalFieldOfView();
    if (across > 0 && down > 0) {
      const double half_x = mode.getResolutionX() / 2.0, half_y = mode.getResolutionY() / 2.0;
      frame.intrinsics = {half_x / std::tan(across / 2), half_y / std::tan(down / 2), half_x - video.getCropOriginX(),
                          half_y - video.getCropOriginY()};
    }
    return frame;
  }

  int recorded_frames() { return device_.isFile() ? device_.getPlaybackControl()->getNumberOfFrames(stream_) : 0; }

 private:
  openni::Device device_;
  openni::VideoStream stream_;
  int last_index_ = -1;  ///< Shows when a recording has begun again.
};

std::unique_ptr<DepthStream> open_openni(const SourceOptions& options) {
  std::string uri = options.path;
  if (uri.empty()) {
    const std::vector<AttachedCamera> cameras = list_openni();
    uri = cameras[choose_camera(cameras, options.serial)].path;
  }
  return std::make_unique<OpenNiStream>(uri, options.width, options.height);
}

CameraIdentity play_oni(const std::filesystem::path& path, const FrameVisitor& visit) {
  OpenNiStream stream(path, 0, 0);
  for (int left = stream.recorded_frames(); left > 0; --left) {
    std::optional<DepthFrame> frame = stream.read_within(4000);
    if (!frame) throw CameraUnavailable("OpenNI gives fewer frames than it lists");
    if (!visit(std::move(*frame))) break;
  }
  return stream.identity();
}

}  // namespace
}  // namespace leadline::sensors

const leadline::sensors::Backend* leadline_backend() {
  using namespace leadline::sensors;
  static constexpr Backend kBackend{list_openni, open_openni, play_oni};
  return &kBackend;
}
