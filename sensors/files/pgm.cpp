#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "sensors/files/codecs.hpp"

namespace leadline::sensors {
namespace {

void skip_pgm_comment(std::string_view& text) { text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size())); }

/// Takes the next number off `text`, past white space and comments.
std::uint64_t take_pgm_number(std::string_view& text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with('#')) break;
    skip_pgm_comment(text);
  }
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) refuse_as_damaged("PGM", text.empty() ? "it is cut short" : "a number is missing");
  text.remove_prefix(end - text.data());
  return number;
}

Counts read_plain_pgm(std::string_view text, std::size_t size) {
  Counts counts;
  while (counts.size() < size) {
    const std::uint64_t count = take_pgm_number(text);
    if (count > 65535) refuse_as_damaged("PGM", "a value is above 65535");
    counts.push_back(count);
  }
  return counts;
}

Counts read_raw_pgm(std::string_view bytes, std::size_t size) {
  // One white-space byte ends the header. A header written on Windows ends in two, and would shift every value.
  const std::size_t gap = bytes.starts_with("\r\n") && bytes.size() == 2 * size + 2 ? 2 : 1;
  if (bytes.size() < gap + 2 * size) refuse_as_damaged("PGM", "it is cut short");
  if (bytes.find_first_not_of("\r\n", gap + 2 * size) != std::string_view::npos) {
    refuse_as_damaged("PGM", "it is longer than its header says");
  }
  Counts counts(size);
  std::memcpy(counts.data(), bytes.data() + gap, 2 * size);
  for (std::uint16_t& count : counts) count = __builtin_bswap16(count);
  return counts;
}

}  // namespace

DepthFrame decode_pgm(std::string_view bytes) {
  const bool plain = bytes.starts_with("P2");
  bytes.remove_prefix(2);
  const std::uint64_t width = take_pgm_number(bytes);
  DepthFrame frame = frame_of_size(width, take_pgm_number(bytes));
  const std::uint64_t largest = take_pgm_number(bytes);
  if (largest < 256) refuse_as_not_depth("an 8-bit");
  if (largest > 65535) refuse_as_damaged("PGM", "its largest value is above 65535");
  frame.pixels = plain ? read_plain_pgm(bytes, frame.size()) : read_raw_pgm(bytes, frame.size());
  return frame;
}

std::string encode_pgm(const DepthFrame& frame) {
  Counts counts = std::get<Counts>(frame.pixels);
  for (std::uint16_t& count : counts) count = __builtin_bswap16(count);
  return fmt::format("P5\n{} {}\n65535\n", frame.width, frame.height)
      .append(reinterpret_cast<const char*>(counts.data()), 2 * counts.size());
}

}  // namespace leadline::sensors
