#include "sensors/files/npy.hpp"

#include <cmath>

#include <catch2/catch.hpp>
#include <fmt/core.h>

namespace leadline::sensors {
namespace {

using Catch::Contains;

std::string npy_file(std::string_view type, std::string_view order, std::string_view shape, std::string_view data) {
  const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", type, order, shape);
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header + std::string(data);
}

TEST_CASE("An array reads the same in either axis order and either byte order") {
  const std::string little("\1\0\2\0\3\0\4\0\5\0\xFA\xFF", 12), big_by_column("\0\1\0\4\0\2\0\5\0\3\xFF\xFA", 12);
  const std::string file =
      GENERATE_REF(npy_file("'<i2'", "False", "(2, 3)", little), npy_file("'>i2'", "True", "(2L, 3L)", big_by_column));
  const NpyArray array = parse_npy(file);
  CHECK(array.shape == std::vector<std::size_t>{2, 3});
  CHECK(array.values<double>() == std::vector<double>{1, 2, 3, 4, 5, -6});
}

TEST_CASE("Half-precision values are widened exactly") {
  const std::string file = npy_file("'<f2'", "False", "(4,)", {"\x00\x3E\x00\xC0\x01\x00\x00\x7C", 8});
  CHECK(parse_npy(file).values<float>() == std::vector<float>{1.5, -2, 0x1p-24, INFINITY});
}

TEST_CASE("An array that is damaged or holds no plain numbers is refused") {
  CHECK_THROWS_WITH(parse_npy("x,y\n1,2\n"), Contains("not a .npy file"));
  CHECK_THROWS_WITH(parse_npy(npy_file("'<f4'", "False", "(2,)", "1234")), Contains("cut short"));
  CHECK_THROWS_WITH(parse_npy(npy_file("'<f4'", "False", "(4294967296, 4294967296)", "")), Contains("damaged"));
  CHECK_THROWS_WITH(parse_npy(npy_file("'<f4'", "False", "(-1,)", "")), Contains("damaged"));
  const auto type = GENERATE("'|O'", "'<U12'", "'<f16'", "[('x', '<f4')]");
  CHECK_THROWS_WITH(parse_npy(npy_file(type, "False", "(0,)", "")), Contains("plain numbers"));
}

}  // namespace
}  // namespace leadline::sensors
