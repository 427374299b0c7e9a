#pragma once

#include <functional>
#include <variant>

#include "orchestrator/studies/calibration/calibration_study.hpp"

// The calls that a calibration answers in its own way.
namespace leadline::calibration {

// In calibration_answers.cpp.

api::Receipt tell(CalibrationStudy& study, const api::Tell& call, const Actor& actor);

/// What reads the camera, to be called with the study unlocked and followed by `end_capture`. For a retry, the receipt.
std::variant<std::function<Capture()>, api::Receipt> begin_capture(CalibrationStudy& study,
                                                                   const api::CapturePlacement& call,
                                                                   const Actor& actor);
api::Receipt end_capture(CalibrationStudy& study, const api::CapturePlacement& call, const Actor& actor,
                         const Capture& capture);
/// Likewise to be called with the study unlocked.
std::function<api::Preview()> begin_preview(CalibrationStudy& study);

// In calibration_import.cpp.

api::Imported import_table(CalibrationStudy& study, const api::ImportMeasurements& call, const Actor& actor);

// In calibration_views.cpp. A finished study shows its result as it was issued.

api::Status status(CalibrationStudy& study, const api::GetStatus& call, const Actor& actor);
api::Details details(CalibrationStudy& study, const api::GetDetails& call, const Actor& actor);
api::SamplePage samples(CalibrationStudy& study, const api::ListSamples& call, const Actor& actor);
api::Predict::Reply predict(CalibrationStudy& study, const api::Predict& call, const Actor& actor);
api::File report(CalibrationStudy& study, const api::GetReport& call, const Actor& actor);
api::File frame(CalibrationStudy& study, const api::GetFrame& call, const Actor& actor);
bool is_suspect(CalibrationStudy& study, const Sample& sample);

// In calibration_exports.cpp.

api::File export_file(CalibrationStudy& study, const api::Export& call, const Actor& actor);

}  // namespace leadline::calibration
