#include "orchestrator/api/time.hpp"

#include <catch2/catch.hpp>

namespace leadline {

TEST_CASE("Times are read with their zone and written in UTC") {
  CHECK(format_time(parse_time("2027-01-31T23:00+01:00")) == "2027-01-31T22:00:00.000Z");
  CHECK(format_time(parse_time("2027-01-31T22:00:05.123456Z")) == "2027-01-31T22:00:05.123Z");
  CHECK_THROWS_WITH(parse_time("2027-01-31T22:00"), Catch::Contains("zone"));
}

}  // namespace leadline
