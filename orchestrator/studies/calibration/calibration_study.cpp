// A calibration's part in the loop: its model, its picks and its answers.
#include "orchestrator/studies/calibration/calibration_study.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "orchestrator/studies/calibration/placements.hpp"
#include "orchestrator/studies/calibration/siblings.hpp"

namespace leadline {
namespace {

/// After a longer break, the camera is taken to have been switched off.
constexpr double kCoolDownS = 3600;

db::StudyRow with_camera_type(db::StudyRow row, const CameraSpec& camera) {
  row.camera_type = camera.type;
  return row;
}

}  // namespace

CalibrationStudy::CalibrationStudy(StudyContext context, const db::StudyRow& row)
    : CalibrationStudy(std::move(context), row, parse_calibration_spec(Json::parse(row.spec))) {}

CalibrationStudy::CalibrationStudy(StudyContext context, const db::StudyRow& row, CalibrationSpec spec)
    : Study(std::move(context), with_camera_type(row, spec.camera)), spec_(std::move(spec)) {}

void CalibrationStudy::begin() {
  model();
  if (spec_.camera.source == "table" || (spec_.camera.source == "folder" && !context().simulation)) camera();
}

void CalibrationStudy::apply(const db::Entry& entry) {
  using enum db::Kind;
  const std::size_t length = log().entries().size();
  if (length > 1 && seconds_between(log().entries()[length - 2].at, entry.at) > kCoolDownS + spec_.camera.warm_up_s) {
    warming_since_.reset();
  }
  if (entry.kind == kWarmUp) warming_since_ = entry.at;
  if (entry.kind == kSiblings) siblings_ = Json::parse(entry.detail);
  if (entry.kind == kSiblings || entry.kind == kWithdrawal) model_.reset();
  if (entry.kind == kSiblings || entry.kind == kWithdrawal || entry.kind == kSample) changed_at_ = length;
  // A skipped distance is also given up, or else the same samples would pick it again at once.
  if (entry.kind == kSample && (entry.outcome == db::Outcome::kUnreachable || entry.outcome == db::Outcome::kSkipped)) {
    unreachable_.push_back(&entry);
  }
  if (entry.kind == kWithdrawal) std::erase(unreachable_, log().sample(entry.sample).told);

  if (entry.kind == kSample && !entry.detail.empty()) captured_.push_back(&entry);
  if (entry.kind == kRequest) asked_at_ = std::chrono::steady_clock::now();
  if (log().state() != db::State::kActive && !awaits_camera()) release_camera();
}

const planner::Calibration& CalibrationStudy::model() {
  if (!model_) {
    model_.emplace(spec_.planner, load_siblings(context().file, siblings_));
    samples_offered_ = 0;
    learnt_.clear();
  }
  std::vector<planner::Placement> placements;
  for (; samples_offered_ < log().samples().size(); ++samples_offered_) {
    const Sample& sample = log().samples()[samples_offered_];
    if (!sample.counts()) continue;
    placements.push_back(placement_of(*sample.told, spec_.camera.origin_offset_mm));
    learnt_.push_back(sample.told->sample);
  }
  if (!placements.empty()) model_->add(placements);
  return *model_;
}

planner::Bench CalibrationStudy::bench() const {
  planner::Bench bench{.unreachable = spec_.unreachable};
  for (const db::Entry* told : unreachable_) bench.unreachable.push_back({*told->distance_mm, *told->distance_mm});
  return bench;
}

void CalibrationStudy::bind_siblings() {
  if (spec_.camera.type.empty() || spec_.planner.model != "auto" || log().count() > 0) return;
  const Json found = find_siblings(context().file, row(), spec_.camera);
  if (found != siblings_) record({{.kind = db::Kind::kSiblings, .detail = found.dump()}});
}

std::optional<Study::Shortfall> CalibrationStudy::warm_up() {
  const double needed_s = spec_.camera.warm_up_s;
  if (needed_s == 0) return std::nullopt;
  if (!warming_since_ || now() < *warming_since_ ||
      seconds_between(log().entries().back().at, now()) > kCoolDownS + needed_s) {
    record({{.kind = db::Kind::kWarmUp}});
  }
  const double left_s = needed_s - std::min(seconds_between(*warming_since_, now()), camera_running_s());
  if (left_s <= 0) return std::nullopt;
  return Shortfall{"warming_up",
                   fmt::format("Leave the camera running: it needs {:.0f} s more to warm up.", std::ceil(left_s)),
                   left_s};
}

Study::Offer CalibrationStudy::offer(const Actor& /*actor*/, const Wish& wish) {
  // A folder must be watched before its frames come.
  if (spec_.camera.source == "folder" && !context().simulation) camera();
  if (auto waiting = warm_up()) return {.shortfall = std::move(*waiting)};
  bind_siblings();

  Offer offer{.shortfall = {"out_of_reach", "No distance that is left can be reached; undo one, or finish the study."}};
  planner::Bench allowing = bench();
  std::vector<db::Entry> outdated;
  for (const std::int64_t number : log().open_requests()) {
    const Request& request = log().request(number);
    if (request.position < changed_at_) {
      outdated.push_back({.kind = db::Kind::kRelease, .request = number, .reason = "out of date"});
    } else if (offer.again.size() < wish.count) {
      offer.again.push_back(number);
      allowing.lent_mm.push_back(*request.asked->distance_mm);
    }
  }
  record(std::move(outdated));
  if (offer.again.size() == wish.count) return offer;

  std::size_t ordinal = log().count() + offer.again.size();
  for (const planner::DistancePick& pick : model().next(allowing, wish.count - offer.again.size())) {
    std::string rule = ordinal++ < spec_.planner.first_mm.size() ? "first" : spec_.planner.rule;
    if (pick.purpose != planner::Purpose::kLearn) rule = pick.purpose == planner::Purpose::kCheck ? "random" : "repeat";
    offer.fresh.push_back({.purpose = std::string(purpose_name(pick.purpose)),
                           .distance_mm = pick.distance_mm,
                           .rule = std::move(rule),
                           .score = pick.score});
  }
  return offer;
}

Fields::Names CalibrationStudy::answer_keys() const {
  static const Fields::Names kKeys = {"true_mm", "reading_mm", "readings_mm"};
  return kKeys;
}

Json CalibrationStudy::take_answer(const Fields& arguments, db::Entry answer, const Actor& actor) {
  if (answer.outcome != db::Outcome::kAnswered) {
    if (arguments.has("reading_mm") || arguments.has("readings_mm"))
      arguments.reject("outcome", "cannot go with a reading");
    if (answer.request == 0) answer.distance_mm = arguments.number("true_mm", 0, kMaxDistanceMm);
    return store(std::move(answer), actor);
  }
  const double true_mm = arguments.number("true_mm", 0, kMaxDistanceMm);
  std::vector<double> readings_mm = arguments.numbers("readings_mm", 0, kMaxDistanceMm);
  if (readings_mm.empty()) {
    readings_mm.push_back(arguments.number("reading_mm", 0, kMaxDistanceMm));
  } else if (arguments.has("reading_mm")) {
    arguments.reject("reading_mm", "cannot go with `readings_mm`");
  }
  set_readings(answer, true_mm, readings_mm);
  return store_placement(std::move(answer), actor);
}

Json CalibrationStudy::store_placement(db::Entry answer, const Actor& actor, const db::Attachments& bulk) {
  bind_siblings();
  if (answer.camera.empty()) answer.camera = camera_name();
  if (answer.request != 0 && log().request(answer.request).asked->rule == "random") {
    // A uniform draw, scored before the model learns from it, is what a conformal interval needs.
    const planner::Placement placement = placement_of(answer, spec_.camera.origin_offset_mm);
    const planner::ErrorEstimate expected = model().predict({&placement.true_mm, 1}).front();
    const double sd_mm = std::hypot(expected.epistemic_mm, expected.aleatoric_mm);
    answer.score = std::abs(placement.error_mm() - expected.error_mm) / sd_mm;
    Json detail = answer.detail.empty() ? Json() : Json::parse(answer.detail);
    detail["expected"] = {{"error_mm", expected.error_mm}, {"sd_mm", sd_mm}};
    answer.detail = detail.dump();
  }
  return store(std::move(answer), actor, bulk);
}

std::string CalibrationStudy::camera_name() const {
  if (std::string serial = camera_identity().serial; !serial.empty()) return serial;
  return spec_.camera.type.empty() ? spec_.camera.source : spec_.camera.type;
}

std::optional<std::string> CalibrationStudy::ending() {
  if (!model().finished()) return std::nullopt;
  if (spec_.planner.max_samples && learnt_.size() >= *spec_.planner.max_samples) {
    return fmt::format("The budget of {} placements is spent.", *spec_.planner.max_samples);
  }
  return "The closing placements are done.";
}

std::string CalibrationStudy::verdict() {
  const std::optional<planner::ToleranceVerdict> verdict = model().verdict();
  if (!verdict) return {};
  if (*verdict == planner::ToleranceVerdict::kPass) return "pass";
  return *verdict == planner::ToleranceVerdict::kFail ? "fail" : "inconclusive";
}

bool CalibrationStudy::suspect(std::int64_t sample) {
  if (!log().sample(sample).counts()) return false;
  const planner::Calibration& fitted = model();
  return fitted.suspect(std::ranges::lower_bound(learnt_, sample) - learnt_.begin());
}

}  // namespace leadline
