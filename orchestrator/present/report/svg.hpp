#pragma once

#include <pugixml.hpp>

#include "orchestrator/present/chart/chart.hpp"

namespace leadline::report {

/// Appends an <svg> element in the light palette.
void append_svg(pugi::xml_node parent, const chart::Chart& chart, int width, int height);

}  // namespace leadline::report
