#pragma once

#include <algorithm>
#include <cstdlib>

namespace leadline::test {

/// What LEADLINE_CLAIM_RUNS multiplies a claim's quick number of runs by.
inline int claim_runs() {
  const char* factor = std::getenv("LEADLINE_CLAIM_RUNS");
  return factor != nullptr ? std::max(1, std::atoi(factor)) : 1;
}

}  // namespace leadline::test
