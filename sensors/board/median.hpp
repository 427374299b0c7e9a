#pragma once

#include <vector>

#include <boost/math/statistics/univariate_statistics.hpp>

namespace leadline::sensors {

/// Turns a median absolute deviation into the standard deviation of normal noise.
inline constexpr double kMadToSd = 1.4826;

/// Of one value or more. Takes a copy, since Boost reorders what it is given.
inline double median(std::vector<double> values) { return boost::math::statistics::median(values); }

}  // namespace leadline::sensors
