#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sensors/frame/depth_frame.hpp"

namespace leadline::sensors {

enum class ImageFormat { kPng, kTiff, kCompressedTiff, kPgm, kNpy };

struct DepthImage {
  DepthFrame frame;
  ImageFormat format = ImageFormat::kPng;
};

/// Reads a 16-bit PNG, TIFF, PGM or .npy, whose unit must be given, or a TIFF or .npy of float metres. The content
/// decides the format. Throws std::invalid_argument for a damaged image and for one that is not depth.
DepthImage decode_depth_image(std::string_view bytes, std::optional<double> unit_mm);

/// The same from a file, which errors name.
DepthImage load_depth_image(const std::filesystem::path& path, std::optional<double> unit_mm);

/// Lossless. PNG and PGM take 16-bit frames only.
std::string encode_depth_image(const DepthFrame& frame, ImageFormat format);

/// The name's ending in lower case, such as ".png".
std::string file_ending(const std::filesystem::path& path);

/// Whether the name is that of an image above, and not of a hidden file.
bool is_image_name(const std::filesystem::path& path);

/// The files at any depth below `folder` whose names are `wanted`, in order of name.
std::vector<std::filesystem::path> files_below(const std::filesystem::path& folder,
                                               bool (*wanted)(const std::filesystem::path&));

}  // namespace leadline::sensors
