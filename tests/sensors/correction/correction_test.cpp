#include <cmath>

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "sensors/correction/correction_file.hpp"

namespace leadline::sensors {
namespace {

using Catch::Contains;

Correction small_correction() {
  return {.table = {{500, 490, 4, 1}, {1500, 1510, 8, 3}, {2500, 2450, 16, 9}},
          .pixel_noise = {{600, 1}, {1400, 5}},
          .camera = {"realsense", "D435", "0123", "5.15", "Default", 64, 48, 1},
          .provenance = {"cam-07", "2027-01-02T08:00:00.000Z", "leadline 0.1.0", "auto", 12, "pass", -4.2}};
}

TEST_CASE("A correction is linear between its rows and silent outside them") {
  const Correction correction = small_correction();
  CHECK(correction.correct(1000) == CorrectedReading{1000, 1000, 6, 2});
  CHECK(correction.correct(2500) == correction.table.back());
  CHECK(correction.correct_pixel(1000)->variance_mm2 == 6 + 3 * 3);
  CHECK(correction.correct_pixel(500)->variance_mm2 == 4 + 1);
  CHECK_FALSE(correction.correct(GENERATE(499.9, 2500.1, std::nan(""))));
}

TEST_CASE("A correction file holds the whole correction") {
  const std::string text = correction_json(small_correction());
  CHECK(parse_correction(text) == small_correction());
  CHECK(parse_correction("\xEF\xBB\xBF" + text) == small_correction());
  CHECK_THAT(correction_csv(small_correction()),
             Catch::StartsWith("reading_mm,corrected_mm,variance_mm2,systematic_variance_mm2,pixel_variance_mm2\n"
                               "500,490,4,1,5\n"));
}

TEST_CASE("A faulty correction file is refused by the name of its field") {
  const auto with = [](const char* pointer, const nlohmann::json& value) {
    auto file = nlohmann::json::parse(correction_json(small_correction()));
    file[nlohmann::json::json_pointer(pointer)] = value;
    return parse_correction(file.dump());
  };
  CHECK_THROWS_WITH(with("/version", 2), Contains("update Leadline"));
  CHECK_THROWS_WITH(with("/format", "leadline-model"), Contains("not a correction file"));
  CHECK_THROWS_WITH(with("/table/reading_mm/1", 400), Contains("table.reading_mm[1]"));
  CHECK_THROWS_WITH(with("/table/variance_mm2/2", -1), Contains("table.variance_mm2[2]"));
  CHECK_THROWS_WITH(with("/table/corrected_mm/3", 1), Contains("4 values where reading_mm has 3"));
  CHECK_THROWS_WITH(with("/camera/width", "wide"), Contains("camera.width"));
  CHECK_THROWS_WITH(parse_correction(std::string(100000, '[')), Contains("nested"));
  CHECK_THROWS_WITH(parse_correction(correction_json(small_correction()).substr(0, 200)), Contains("not whole JSON"));
}

}  // namespace
}  // namespace leadline::sensors
