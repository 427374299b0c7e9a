#include "planner/numeric/parallel.hpp"

#include <stdexcept>
#include <vector>

#include <catch2/catch.hpp>

namespace leadline::planner {

TEST_CASE("parallel_for runs each task once, nested or not") {
  std::vector<int> runs(100);
  parallel_for(10, [&](std::size_t row) { parallel_for(10, [&](std::size_t column) { ++runs[10 * row + column]; }); });
  CHECK(runs == std::vector<int>(100, 1));
}

TEST_CASE("parallel_for passes on a task's exception") {
  const auto fail_once = [](std::size_t index) {
    if (index == 7) throw std::runtime_error("seven");
  };
  CHECK_THROWS_WITH(parallel_for(20, fail_once), "seven");
}

}  // namespace leadline::planner
