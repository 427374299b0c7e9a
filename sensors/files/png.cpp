#include <stdexcept>

#include <png.h>
#include <zlib.h>

#include "sensors/files/codecs.hpp"

namespace leadline::sensors {
namespace {

// libpng wants an error handler that does not return. These throw, which unlike longjmp runs destructors.
void ignore_png_warning(png_structp, png_const_charp) {}

struct PngReader {
  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, png_const_charp cause) { refuse_as_damaged("PNG", cause); },
      ignore_png_warning);
  png_infop info = png_create_info_struct(png);
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct PngWriter {
  png_structp png = png_create_write_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, png_const_charp cause) { throw std::runtime_error(cause); },
      ignore_png_warning);
  png_infop info = png_create_info_struct(png);
  ~PngWriter() { png_destroy_write_struct(&png, &info); }
};

}  // namespace

DepthFrame decode_png(std::string_view bytes) {
  const PngReader reader;
  png_set_read_fn(reader.png, &bytes, [](png_structp png, png_bytep out, std::size_t count) {
    auto& left = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (count > left.size()) png_error(png, "it is cut short");
    left.remove_prefix(left.copy(reinterpret_cast<char*>(out), count));
  });
  png_set_user_limits(reader.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // frame_of_size has the clearer message.
  png_read_info(reader.png, reader.info);
  if (png_get_color_type(reader.png, reader.info) != PNG_COLOR_TYPE_GRAY) refuse_as_not_depth("a colour");
  if (png_get_bit_depth(reader.png, reader.info) != 16) refuse_as_not_depth("an 8-bit");
  DepthFrame frame =
      frame_of_size(png_get_image_width(reader.png, reader.info), png_get_image_height(reader.png, reader.info));
  Counts& counts = frame.pixels.emplace<Counts>(frame.size());
  std::vector<png_bytep> rows;
  for (std::size_t start = 0; start < counts.size(); start += frame.width) {
    rows.push_back(reinterpret_cast<png_bytep>(&counts[start]));
  }
  png_set_swap(reader.png);
  png_set_interlace_handling(reader.png);
  png_read_image(reader.png, rows.data());
  png_read_end(reader.png, nullptr);
  return frame;
}

std::string encode_png(const DepthFrame& frame) {
  const auto& counts = std::get<Counts>(frame.pixels);
  std::string bytes;
  const PngWriter writer;
  const auto append = [](png_structp png, png_bytep data, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(data), count);
  };
  png_set_write_fn(writer.png, &bytes, append, [](png_structp) {});
  png_set_IHDR(writer.png, writer.info, frame.width, frame.height, 16, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // Depth noise leaves few repeats to search for, so run lengths pack it as well, several times faster.
  png_set_filter(writer.png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
  png_set_compression_strategy(writer.png, Z_RLE);
  png_write_info(writer.png, writer.info);
  png_set_swap(writer.png);
  for (std::size_t start = 0; start < counts.size(); start += frame.width) {
    png_write_row(writer.png, reinterpret_cast<png_const_bytep>(&counts[start]));
  }
  png_write_end(writer.png, nullptr);
  return bytes;
}

}  // namespace leadline::sensors
