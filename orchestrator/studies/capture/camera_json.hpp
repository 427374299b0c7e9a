#pragma once

#include "orchestrator/api/json.hpp"
#include "sensors/board/board_meter.hpp"
#include "sensors/frame/identity.hpp"

// Cameras and boards as docs/http.md gives them.
namespace leadline {

/// Leaves out what is unknown.
Json identity_json(const sensors::CameraIdentity& camera);
sensors::CameraIdentity identity_from(const Json& json);

Json board_json(const sensors::BoardMeasurement& measured, const sensors::CameraIdentity& camera);

/// The cameras attached to this machine.
Json list_cameras();

}  // namespace leadline
