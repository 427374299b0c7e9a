#include "orchestrator/api/refusal.hpp"

#include "db/lab_file.hpp"
#include "sensors/board/board.hpp"
#include "sensors/sources/source.hpp"

namespace leadline {

Refusal Refusal::from(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) return *refusal;
  if (dynamic_cast<const sensors::CaptureRefused*>(&error) != nullptr) return {409, "capture_refused", error.what()};
  if (dynamic_cast<const sensors::CameraUnavailable*>(&error) != nullptr)
    return {503, "camera_unavailable", error.what()};
  if (dynamic_cast<const std::invalid_argument*>(&error) != nullptr) return {400, "bad_input", error.what()};
  if (dynamic_cast<const db::DiskFull*>(&error) != nullptr) return {507, "disk_full", error.what()};
  if (dynamic_cast<const db::Held*>(&error) != nullptr) return {503, "busy", error.what()};
  return {500, "internal", error.what()};
}

}  // namespace leadline
