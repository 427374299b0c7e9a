#pragma once

#include <string>

#include "orchestrator/present/chart/chart.hpp"

namespace leadline::report {

/// An <svg> element in the light palette, for use inside a page.
std::string to_svg(const chart::Chart& chart, int width, int height);

}  // namespace leadline::report
