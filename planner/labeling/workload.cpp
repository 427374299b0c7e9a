#include "planner/labeling/workload.hpp"

namespace leadline::planner {

std::size_t Workload::max_rows() const { return 400'000 / options.classes; }

std::size_t Workload::max_picks() const { return 1000; }

}  // namespace leadline::planner
