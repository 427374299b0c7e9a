#include "sensors/files/depth_image.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include <fmt/core.h>

#include "sensors/files/codecs.hpp"
#include "sensors/files/npy.hpp"
#include "sensors/files/parse_file.hpp"

namespace leadline::sensors {
namespace {

constexpr std::uint64_t kMaxPixels = 32'000'000;
constexpr std::uint64_t kMaxSide = 16'384;
constexpr std::size_t kMaxImageBytes = std::size_t{256} << 20;

Counts counts_of(const NpyArray& array) {
  if (array.kind == 'u' && array.item_bytes == 2) return array.values<std::uint16_t>();
  Counts counts;
  counts.reserve(array.size());
  for (const float value : array.values<float>()) {
    if (value > 65535) throw std::invalid_argument("The array has counts above 65535; save it as float metres.");
    counts.push_back(static_cast<std::uint16_t>(std::max(value, 0.0F)));
  }
  return counts;
}

DepthFrame decode_npy_frame(std::string_view bytes) {
  const NpyArray array = parse_npy(bytes);
  std::vector<std::size_t> shape = array.shape;
  if (shape.size() > 2) std::erase(shape, 1);
  if (shape.size() != 2) throw std::invalid_argument("The array is not one image; save rows by columns of depth.");
  if (array.item_bytes == 1) refuse_as_not_depth("an 8-bit");
  DepthFrame frame = frame_of_size(shape[1], shape[0]);
  if (array.kind != 'f') {
    frame.pixels = counts_of(array);
  } else if (array.item_bytes == 8) {
    frame.pixels = array.values<double>();
  } else {
    frame.pixels = array.values<float>();
  }
  return frame;
}

std::string encode_npy_frame(const DepthFrame& frame) {
  const auto encode = [&]<class T>(const std::vector<T>& values) {
    const std::array<std::size_t, 2> shape = {static_cast<std::size_t>(frame.height),
                                              static_cast<std::size_t>(frame.width)};
    return npy_header(fmt::format("<{}{}", std::is_integral_v<T> ? 'u' : 'f', sizeof(T)), shape)
        .append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  };
  return std::visit(encode, frame.pixels);
}

DepthImage decode_by_content(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return {decode_png(bytes), ImageFormat::kPng};
  if (bytes.starts_with("II") || bytes.starts_with("MM")) return decode_tiff(bytes);
  if (bytes.starts_with("P5") || bytes.starts_with("P2")) return {decode_pgm(bytes), ImageFormat::kPgm};
  if (is_npy(bytes)) return {decode_npy_frame(bytes), ImageFormat::kNpy};
  if (bytes.starts_with("\xFF\xD8")) refuse_as_not_depth("a JPEG");
  throw std::invalid_argument("This is not a PNG, TIFF, PGM or .npy image; export the raw depth as one of those.");
}

/// Floats in millimetres, read as metres, would be wrong by a factor of a thousand without a word.
void check_metres(const auto& values) {
  constexpr double kFarthestNearestM = 50;
  if (std::ranges::any_of(values, [](auto value) { return is_depth(value) && value < kFarthestNearestM; })) return;
  const auto example = std::ranges::find_if(values, [](auto value) { return is_depth(value); });
  if (example == values.end()) return;
  throw std::invalid_argument(fmt::format(
      "Float images must hold metres, and this one holds values such as {}; save it in metres or as 16-bit.",
      *example));
}

}  // namespace

DepthFrame frame_of_size(std::uint64_t width, std::uint64_t height) {
  if (width == 0 || height == 0) throw std::invalid_argument("The image has no pixels; export it again.");
  if (width > kMaxSide || height > kMaxSide || width * height > kMaxPixels) {
    throw std::invalid_argument(fmt::format("The image is {} x {}, over the limit of {} megapixels or {} a side.",
                                            width, height, kMaxPixels / 1'000'000, kMaxSide));
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

void refuse_as_not_depth(std::string_view what) {
  throw std::invalid_argument(
      fmt::format("This is {} image, which is not depth; export the raw 16-bit depth, with no colour map.", what));
}

void refuse_as_damaged(std::string_view format, std::string_view cause) {
  throw std::invalid_argument(fmt::format("The {} is damaged ({}); copy or export it again.", format, cause));
}

DepthImage decode_depth_image(std::string_view bytes, std::optional<double> unit_mm) {
  DepthImage image = decode_by_content(bytes);
  if (!std::holds_alternative<Counts>(image.frame.pixels)) {
    std::visit([](const auto& values) { check_metres(values); }, image.frame.pixels);
    unit_mm = kMetreMm;
  }
  if (!unit_mm) {
    throw std::invalid_argument(
        "A 16-bit image does not say its unit; give --unit-mm, or camera.unit_mm in a study (1 on a D435, 0.1 on a "
        "D405, 0.25 on an L515, 0.2 in TUM files).");
  }
  image.frame.unit_mm = *unit_mm;
  return image;
}

DepthImage load_depth_image(const std::filesystem::path& path, std::optional<double> unit_mm) {
  return parse_file(path, kMaxImageBytes, [&](std::string_view bytes) { return decode_depth_image(bytes, unit_mm); });
}

std::string encode_depth_image(const DepthFrame& frame, ImageFormat format) {
  switch (format) {
    case ImageFormat::kPng:
      return encode_png(frame);
    case ImageFormat::kPgm:
      return encode_pgm(frame);
    case ImageFormat::kNpy:
      return encode_npy_frame(frame);
    default:
      return encode_tiff(frame, format == ImageFormat::kCompressedTiff);
  }
}

std::string file_ending(const std::filesystem::path& path) {
  std::string ending = path.extension();
  for (char& letter : ending) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return ending;
}

bool is_image_name(const std::filesystem::path& path) {
  static constexpr std::array<std::string_view, 5> kEndings = {".png", ".tif", ".tiff", ".pgm", ".npy"};
  return !path.filename().string().starts_with('.') && std::ranges::count(kEndings, file_ending(path)) > 0;
}

std::vector<std::filesystem::path> files_below(const std::filesystem::path& folder,
                                               bool (*wanted)(const std::filesystem::path&)) {
  std::vector<std::filesystem::path> files;
  try {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (wanted(entry.path()) && !entry.is_directory()) files.push_back(entry.path());
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw std::invalid_argument(fmt::format("Cannot read the folder {}: {}.", folder.string(), error.code().message()));
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace leadline::sensors
