#pragma once

#include "ui/shell/view.hpp"

// What the forms and the demos share.
namespace leadline::ui {

/// `wanted`, with its closing number raised until none of `studies` has that name: cam-07 leads to cam-08.
QString free_name(const QString& wanted, const Json& studies);

/// Where the package keeps its examples and translations.
QString shared_folder();

/// The `camera` table of a simulated camera that renders frames. Each `seed` makes another unit of the same type.
Json simulated_camera(std::size_t seed);

/// These make a study with a name that none of `studies` has, and open it.
void start_calibration_demo(View& view, const Json& studies);
void start_campaign_demo(View& view, const Json& studies);

}  // namespace leadline::ui
