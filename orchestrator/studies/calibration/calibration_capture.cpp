// Reading a placement from the study's own camera.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "orchestrator/studies/calibration/calibration_study.hpp"
#include "orchestrator/studies/calibration/placements.hpp"
#include "orchestrator/studies/capture/camera_json.hpp"

namespace leadline {
namespace {

Fields capture_arguments(const Call& call) { return {call.arguments, "", {"request", "true_mm", "by", "key"}}; }

Json detail_of(const db::Entry& told) { return told.detail.empty() ? Json() : Json::parse(told.detail); }

Json with_measurement(Json reply, const db::Entry& told) {
  reply["true_mm"] = *told.true_mm;
  reply["reading_mm"] = *told.reading_mm;
  if (const Json detail = detail_of(told); detail.contains("board")) reply["board"] = detail["board"];
  return reply;
}

}  // namespace

const std::shared_ptr<Camera>& CalibrationStudy::camera() {
  if (!camera_) camera_ = open_camera(spec_.camera, context().simulation);
  return camera_;
}

void CalibrationStudy::release_camera() {
  if (camera_) camera_->close();
  camera_.reset();
}

sensors::CameraIdentity CalibrationStudy::camera_identity() const {
  sensors::CameraIdentity identity;
  for (const db::Entry* told : captured_) {
    if (const Json detail = detail_of(*told); detail.contains("camera") && log().sample(told->sample).counts()) {
      identity = identity_from(detail["camera"]);
      break;
    }
  }
  if (identity.source.empty()) identity.source = spec_.camera.source;
  if (!spec_.camera.type.empty()) identity.type = spec_.camera.type;
  if (!spec_.camera.serial.empty()) identity.serial = spec_.camera.serial;
  return identity;
}

/// One pixel errs by its noise over time and by the pattern fixed in it. The spread about the plane holds both.
std::vector<sensors::PixelNoise> CalibrationStudy::pixel_noise() {
  std::map<double, double> by_distance;
  for (const db::Entry* told : captured_) {
    const Json detail = detail_of(*told);
    if (!detail.contains("board") || !log().sample(told->sample).counts() || suspect(told->sample)) continue;
    double& sd_mm = by_distance[*told->true_mm + spec_.camera.origin_offset_mm];
    sd_mm = std::max({sd_mm, detail["board"].value("pixel_noise_mm", 0.0), detail["board"].value("plane_rms_mm", 0.0)});
  }
  std::vector<sensors::PixelNoise> noise;
  noise.reserve(by_distance.size());
  for (const auto& [distance_mm, sd_mm] : by_distance) noise.push_back({distance_mm, sd_mm});
  return noise;
}

Shot CalibrationStudy::next_shot() const {
  Shot shot{.sample = log().next_sample(), .asked_at = asked_at_, .expected = camera_identity()};
  for (const db::Entry* told : captured_) {
    if (const Json detail = detail_of(*told); detail.contains("row"))
      shot.used_rows.insert(detail["row"].get<std::size_t>());
  }
  return shot;
}

Json CalibrationStudy::begin_capture(const Call& call, std::function<Capture()>& read_camera) {
  const Fields arguments = capture_arguments(call);
  const Actor actor(call.caller, arguments);
  const Request* request = own_request(arguments, actor);
  Shot shot = next_shot();
  shot.true_mm = arguments.optional_number("true_mm", 0, kMaxDistanceMm);
  if (request != nullptr) shot.asked_mm = request->asked->distance_mm;

  const db::Entry* earlier = earlier_answer(request != nullptr ? request->asked->request : 0, actor);
  if (earlier != nullptr && earlier->is_answer() && (log().sample(earlier->sample).counts() || !actor.key.empty())) {
    if (shot.true_mm && shot.true_mm != earlier->true_mm && !spec_.camera.replays_placements()) {
      throw conflict(
          fmt::format("This was captured as sample {} at another distance; undo that first.", earlier->sample));
    }
    return with_measurement(acknowledge(*earlier), *earlier);
  }
  const std::shared_ptr<Camera> opened = camera();
  if (!shot.true_mm && !(shot.asked_mm && spec_.camera.places_board())) arguments.reject("true_mm", "is missing");
  read_camera = [opened, shot = std::move(shot)] { return opened->capture(shot); };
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
  if (Json detail = capture.detail; !detail.is_null()) {
    if (detail.contains("board")) detail["board"]["reading_mm"] = *answer.reading_mm;
    if (detail.contains("camera")) answer.camera = identity_from(detail["camera"]).serial;
    answer.detail = detail.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  return with_measurement(store_placement(answer, actor, {.frame = capture.png}), answer);
}

bool CalibrationStudy::awaits_camera() const {
  return log().state() == db::State::kPaused && log().last_change()->who.empty();
}

double CalibrationStudy::camera_running_s() {
  if (!spec_.camera.live() || spec_.camera.source == "folder" || context().simulation) return INFINITY;
  const sensors::CameraThread::View view = camera()->view();
  if (!view.trouble.empty()) lose_camera(view.trouble);
  return view.streaming_since ? sensors::Seconds(std::chrono::steady_clock::now() - *view.streaming_since).count() : 0;
}

void CalibrationStudy::lose_camera(const std::string& trouble) {
  if (camera_ && spec_.camera.live() && log().state() == db::State::kActive) {
    record({{.kind = db::Kind::kPaused, .reason = trouble + " The study goes on when the camera is back."}});
  }
}

void CalibrationStudy::keep_time() {
  if (awaits_camera() && !context().simulation && camera()->view().working) {
    record({{.kind = db::Kind::kResumed, .reason = "The camera is back."}});
  }
}

std::function<Json()> CalibrationStudy::begin_preview() {
  const bool in_use = log().state() == db::State::kActive || awaits_camera();
  if (spec_.camera.source == "manual" || !in_use) {
    return [] { return Json{{"connected", false}, {"message", "The study is not using a camera."}}; };
  }
  Shot shot = next_shot();
  const std::vector<Request>& requests = log().requests();
  shot.asked_mm = requests.empty() ? spec_.planner.min_mm : requests.back().asked->distance_mm;
  return [opened = camera(), shot = std::move(shot)] { return opened->preview(shot); };
}

Reply CalibrationStudy::frame(const Call& call) {
  const std::int64_t sample = Fields(call.arguments, "", {"sample"}).whole("sample", 1, kMaxNumber);
  std::optional<std::string> png = context().file.frame(row().id, sample);
  if (!png) throw not_found(fmt::format("Sample {} has no depth image.", sample));
  return {.file = std::move(*png), .content_type = "image/png"};
}

}  // namespace leadline
