#include <catch2/catch.hpp>

#include "orchestrator/present/input/keys.hpp"
#include "orchestrator/present/input/placement.hpp"

namespace leadline::input {

TEST_CASE("A class that is named by a digit is on that digit, and the others take those that are left") {
  CHECK(ClassKeys({"slips", "holds"}).legend() == "1 slips, 2 holds");
  CHECK(ClassKeys({"0", "1", "unsure"}).legend() == "0, 1, 2 unsure");
  CHECK(ClassKeys({"unsure", "2", "1", "10"}).legend() == "3 unsure, 2, 1, 4 10");
  CHECK(ClassKeys({"unsure", "2", "1"}).class_of("1") == "1");
  CHECK(ClassKeys({"0", "1", "unsure"}).class_of("unsure") == "unsure");
  CHECK_FALSE(ClassKeys({"0", "1", "unsure"}).class_of("3"));

  const ClassKeys many({"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"});
  CHECK(many.digit(9) == '0');
  CHECK_FALSE(many.digit(10));
  CHECK(many.class_of("10") == "j");
  CHECK(many.class_of("11") == "k");
  CHECK_FALSE(many.class_of(""));
}

TEST_CASE("A capital X gives up everything farther") {
  CHECK(calibration_action("x") == CalibrationAction::kUnreachable);
  CHECK(calibration_action("X") == CalibrationAction::kUnreachableFarther);
  CHECK_FALSE(calibration_action("1520"));
}

TEST_CASE("A reading is doubted by its distance from the tape plus the origin offset") {
  CHECK_FALSE(doubt_reading(452, 300, 150));
  CHECK(doubt_reading(452, 300, 0));
  CHECK(doubt_reading(45.2, 300, 150).value().meant_mm == 452);
  CHECK(doubt_distance(1.52, 1500).value().problem == "1.52 mm is far from the 1500 mm asked for.");
}

}  // namespace leadline::input
