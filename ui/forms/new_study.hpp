#pragma once

#include <span>

#include "ui/shell/view.hpp"

// What the forms and the demos share.
namespace leadline::ui {

/// `wanted`, with its closing number raised until none of `studies` has that name: cam-07 leads to cam-08.
QString free_name(const QString& wanted, std::span<const api::StudySummary> studies);

/// Where the package keeps its examples and translations.
QString shared_folder();

/// The range and the goal that a new calibration starts from.
api::CalibrationSpec usual_calibration();

/// A simulated camera that renders frames. Each `seed` makes another unit of the same type.
api::CameraSpec simulated_camera(std::int64_t seed);

/// These make a study with a name that none of `studies` has, and open it.
void start_calibration_demo(View& view, std::span<const api::StudySummary> studies);
void start_campaign_demo(View& view, std::span<const api::StudySummary> studies);

}  // namespace leadline::ui
