#include "orchestrator/api/distance.hpp"

#include <catch2/catch.hpp>

namespace leadline {

TEST_CASE("A distance reads the same however it is typed") {
  for (const char* text : {"1520", " 1520 mm ", "1,52 m", "1.52M", "152cm", "1 520", "1 m 52 cm", "1.52 metres"}) {
    INFO(text);
    CHECK(parse_distance(text) == 1520);
  }
  CHECK(parse_distance("152", kLengthUnits[1]) == 1520);
  CHECK(parse_distance("5' 2\"") == Approx(62 * 25.4));
}

TEST_CASE("What is not clearly a distance is refused") {
  for (const char* text : {"", "m", "0", "-3", "1.5.2", "1,520.5", "15 20", "1m52", "2 cm 1 m", "1e3", "nan", "3 km"}) {
    INFO(text);
    CHECK_THROWS_AS(parse_distance(text), std::invalid_argument);
  }
}

TEST_CASE("A formatted distance reads back to the millimetre in every unit") {
  CHECK(format_distance(1520.2, kLengthUnits[2]) == "1.52 m");
  for (const LengthUnit& unit : kLengthUnits) {
    for (int mm = 70; mm < 60000; mm += 997) CHECK(parse_distance(format_distance(mm, unit)) == Approx(mm).margin(0.5));
  }
}

TEST_CASE("A distance in the wrong unit is told from one that is merely off") {
  CHECK(unit_slip(152, 1500) == 1520);
  CHECK(unit_slip(parse_distance("1,520 mm"), 1500) == 1520);
  CHECK(unit_slip(parse_distance("1520 cm"), 1500) == 1520);
  CHECK(unit_slip(59, 1500) == 1498.6);
  CHECK_FALSE(far_from_asked(1580, 1500));
  CHECK(far_from_asked(2520, 1500));
  CHECK_FALSE(unit_slip(2520, 1500));
}

}  // namespace leadline
