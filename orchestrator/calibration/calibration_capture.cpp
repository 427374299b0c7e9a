// Reading a placement from the study's own camera.
#include <fmt/core.h>

#include "orchestrator/calibration/calibration_study.hpp"
#include "orchestrator/calibration/placements.hpp"

namespace leadline {
namespace {

Fields capture_arguments(const Call& call) { return {call.arguments, "", {"request", "true_mm", "by", "key"}}; }

Json with_measurement(Json reply, const db::Entry& told) {
  reply["true_mm"] = *told.true_mm;
  reply["reading_mm"] = *told.reading_mm;
  return reply;
}

}  // namespace

Json CalibrationStudy::begin_capture(const Call& call, std::function<Capture()>& read_camera) {
  const Fields arguments = capture_arguments(call);
  const Actor actor(call.caller, arguments);
  const Request* request = own_request(arguments, actor);
  Shot shot{.true_mm = arguments.optional_number("true_mm", 0, kMaxDistanceMm), .sample = log().next_sample()};
  if (request != nullptr) shot.asked_mm = request->asked->distance_mm;
  if (!shot.true_mm && !shot.asked_mm) arguments.reject("true_mm", "is missing");

  const db::Entry* earlier = earlier_answer(request != nullptr ? request->asked->request : 0, actor);
  if (earlier != nullptr && earlier->is_answer() && (log().sample(earlier->sample).counts() || !actor.key.empty())) {
    if (shot.true_mm && shot.true_mm != earlier->true_mm && earlier->detail.empty()) {
      throw conflict(
          fmt::format("This was captured as sample {} at another distance; undo that first.", earlier->sample));
    }
    return with_measurement(acknowledge(*earlier), *earlier);
  }
  for (const Sample& sample : log().samples()) {
    if (sample.told->detail.empty()) continue;
    if (const Json detail = Json::parse(sample.told->detail); detail.contains("row"))
      shot.used_rows.insert(detail["row"].get<std::size_t>());
  }
  if (!camera_) camera_ = open_camera(spec_.camera);
  read_camera = [camera = camera_, shot = std::move(shot)] { return camera->capture(shot); };
  return {};
}

Json CalibrationStudy::end_capture(const Call& call, const Capture& capture) {
  const Fields arguments = capture_arguments(call);
  const Actor actor(call.caller, arguments);
  if (capture.readings_mm.empty()) {
    const std::string reason = "The recording has no placement left.";
    change_state(db::Kind::kFinished, {.arguments = {{"by", actor.name}, {"reason", reason}}});
    throw Refusal(409, "capture_refused", reason);
  }
  db::Entry answer{.kind = db::Kind::kSample};
  if (const Request* request = own_request(arguments, actor)) {
    answer.request = request->asked->request;
    answer.distance_mm = request->asked->distance_mm;
  }
  set_readings(answer, capture.true_mm, capture.readings_mm);
  if (capture.row) answer.detail = Json{{"row", *capture.row}}.dump();
  return with_measurement(store_placement(answer, actor), answer);
}

}  // namespace leadline
