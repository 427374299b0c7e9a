#include "sensors/files/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <stdexcept>

#include <fmt/format.h>

namespace leadline::sensors {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kNpyMagic = "\x93NUMPY";

[[noreturn]] void refuse_npy_header() {
  throw std::invalid_argument("The .npy header is damaged; save the array again with numpy.save.");
}

/// What follows `key` and its colon in the header, which is a Python dictionary.
std::string_view header_value(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) refuse_npy_header();
  return header.substr(std::min(header.find_first_not_of(' ', colon + 1), header.size()));
}

void read_npy_type(std::string_view text, NpyArray& array) {
  static constexpr std::array<std::string_view, 12> kTypes = {"b1", "i1", "i2", "i4", "i8", "u1",
                                                              "u2", "u4", "u8", "f2", "f4", "f8"};
  if (text.size() < 5 || text[4] != text[0] || std::ranges::count(kTypes, text.substr(2, 2)) == 0) {
    throw std::invalid_argument("The array holds text, objects or records; save plain numbers, as with astype(float).");
  }
  array.big_endian = text[1] == '>';
  array.kind = text[2];
  array.item_bytes = text[3] - '0';
}

std::vector<std::size_t> read_npy_shape(std::string_view text) {
  if (!text.starts_with('(')) refuse_npy_header();
  std::vector<std::size_t> shape;
  while (true) {
    const std::size_t next = text.find_first_not_of("(, L");  // Python 2 wrote 480L.
    if (next == std::string_view::npos) refuse_npy_header();
    if (text[next] == ')') return shape;
    const auto [end, error] = std::from_chars(text.data() + next, text.data() + text.size(), shape.emplace_back());
    if (error != std::errc() || shape.size() > 32) refuse_npy_header();
    text.remove_prefix(end - text.data());
  }
}

/// IEEE 754 half precision, for which C++20 has no type.
struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    const float special = fraction == 0 ? INFINITY : NAN;
    const float size = exponent == 31  ? special
                       : exponent == 0 ? std::ldexp(static_cast<float>(fraction), -24)
                                       : std::ldexp(static_cast<float>(fraction + 1024), exponent - 25);
    return (bits >> 15) != 0 ? -size : size;
  }
};

template <class Stored, class T>
std::vector<T> convert_npy(const NpyArray& array) {
  const auto at = [&array](std::size_t index) {
    std::array<char, sizeof(Stored)> bytes;
    std::memcpy(bytes.data(), array.data.data() + index * sizeof(Stored), sizeof(Stored));
    if (array.big_endian) std::ranges::reverse(bytes);
    if constexpr (std::is_same_v<Stored, Half>) {
      return static_cast<T>(static_cast<float>(std::bit_cast<Half>(bytes)));
    } else {
      return static_cast<T>(std::bit_cast<Stored>(bytes));
    }
  };
  std::vector<T> values(array.size());
  if (values.empty()) return values;
  const std::size_t rows = array.fortran_order && array.shape.size() == 2 ? array.shape[0] : 1;
  const std::size_t columns = values.size() / rows;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) values[row * columns + column] = at(column * rows + row);
  }
  return values;
}

template <class Signed, class T>
std::vector<T> convert_npy_integers(const NpyArray& array) {
  return array.kind == 'i' ? convert_npy<Signed, T>(array) : convert_npy<std::make_unsigned_t<Signed>, T>(array);
}

}  // namespace

template <class T>
std::vector<T> NpyArray::values() const {
  const bool real = kind == 'f';
  switch (item_bytes) {
    case 1:
      return convert_npy_integers<std::int8_t, T>(*this);
    case 2:
      return real ? convert_npy<Half, T>(*this) : convert_npy_integers<std::int16_t, T>(*this);
    case 4:
      return real ? convert_npy<float, T>(*this) : convert_npy_integers<std::int32_t, T>(*this);
    default:
      return real ? convert_npy<double, T>(*this) : convert_npy_integers<std::int64_t, T>(*this);
  }
}

template std::vector<float> NpyArray::values() const;
template std::vector<double> NpyArray::values() const;
template std::vector<std::uint16_t> NpyArray::values() const;

bool is_npy(std::string_view bytes) { return bytes.starts_with(kNpyMagic); }

NpyArray parse_npy(std::string_view bytes) {
  if (!is_npy(bytes)) throw std::invalid_argument("This is not a .npy file; save the array with numpy.save.");
  if (bytes.size() < 12 || bytes[6] < 1 || bytes[6] > 3) refuse_npy_header();
  const std::size_t start = bytes[6] == 1 ? 10 : 12;  // Version 1 gives the header's length in two bytes, not four.
  std::size_t length = 0;
  std::memcpy(&length, bytes.data() + 8, start - 8);
  if (length > bytes.size() - start) refuse_npy_header();
  const std::string_view header = bytes.substr(start, length);

  NpyArray array;
  read_npy_type(header_value(header, "descr"), array);
  array.fortran_order = header_value(header, "fortran_order").starts_with("True");
  array.shape = read_npy_shape(header_value(header, "shape"));
  if (array.fortran_order && array.shape.size() > 2) {
    throw std::invalid_argument("The array has over two axes in Fortran order; save numpy.ascontiguousarray(array).");
  }
  std::size_t needed = array.item_bytes;
  for (const std::size_t extent : array.shape) {
    if (__builtin_mul_overflow(needed, extent, &needed)) refuse_npy_header();
  }
  array.data = bytes.substr(start + length, needed);
  if (array.data.size() < needed) {
    throw std::invalid_argument(
        fmt::format("The file is cut short, at {} of its array's {} bytes; copy it again.", array.data.size(), needed));
  }
  return array;
}

std::string npy_header(std::string_view type, std::span<const std::size_t> shape) {
  constexpr std::size_t kPrefix = 10, kAlignment = 64;
  std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}", type, fmt::join(shape, ", "));
  header.append(kAlignment - 1 - (kPrefix + header.size()) % kAlignment, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(header.size()),
                                          static_cast<char>(header.size() >> 8)};
  return std::string(kNpyMagic) + version_and_length + header;
}

}  // namespace leadline::sensors
