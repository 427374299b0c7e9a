#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace leadline::sensors {

/// A NumPy .npy file of booleans, integers or floats, in either byte order and either axis order.
/// It points into the bytes that it was parsed from, which must outlive it.
struct NpyArray {
  std::vector<std::size_t> shape;
  char kind = 'f';     ///< 'b', 'i', 'u' or 'f', as NumPy's `dtype.kind`.
  int item_bytes = 4;  ///< 1, 2, 4 or 8.
  bool big_endian = false;
  bool fortran_order = false;
  std::string_view data;

  std::size_t size() const { return data.size() / item_bytes; }

  /// Every value, with the last axis running fastest whatever the file's order. T is float, double or std::uint16_t.
  template <class T>
  std::vector<T> values() const;
};

bool is_npy(std::string_view bytes);

/// Throws std::invalid_argument for a damaged file, for more than two axes in Fortran order, and for text, objects
/// or records.
NpyArray parse_npy(std::string_view bytes);

/// The start of a .npy file in C order, for a type such as "<f4". The values follow it.
std::string npy_header(std::string_view type, std::span<const std::size_t> shape);

}  // namespace leadline::sensors
