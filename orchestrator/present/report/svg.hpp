#pragma once

#include "orchestrator/present/chart/chart.hpp"
#include "orchestrator/present/report/elements.hpp"

namespace leadline::report {

/// Appends an <svg> element in the light palette.
void add_svg(pugi::xml_node parent, const chart::Chart& chart, int width, int height);

}  // namespace leadline::report
