#include "orchestrator/lab/errors.hpp"

#include <new>

#include "db/lab_file.hpp"
#include "sensors/board/board.hpp"
#include "sensors/sources/source.hpp"

namespace leadline {
namespace {

template <class Error>
bool is(const std::exception& error) {
  return dynamic_cast<const Error*>(&error) != nullptr;
}

}  // namespace

Refusal refusal_of(const std::exception& error) {
  if (is<Refusal>(error)) return dynamic_cast<const Refusal&>(error);
  if (is<sensors::CaptureRefused>(error)) return {409, "capture_refused", error.what()};
  if (is<sensors::CameraUnavailable>(error)) return {503, "camera_unavailable", error.what()};
  if (is<std::invalid_argument>(error)) return {400, "bad_input", error.what()};
  if (is<db::DiskFull>(error)) return {507, "disk_full", error.what()};
  if (is<db::Held>(error)) return {503, "busy", error.what()};
  if (is<std::bad_alloc>(error)) return {500, "internal", "There was not enough memory for this call."};
  return {500, "internal", error.what()};
}

}  // namespace leadline
