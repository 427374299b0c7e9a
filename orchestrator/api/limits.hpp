#pragma once

#include <cstddef>

namespace leadline {

inline constexpr std::size_t kMaxTableBytes = std::size_t{256} << 20;

}  // namespace leadline
