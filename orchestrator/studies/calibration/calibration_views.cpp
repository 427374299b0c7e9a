// What a calibration shows of itself.
#include <algorithm>
#include <cmath>

#include "orchestrator/studies/calibration/calibration_study.hpp"
#include "orchestrator/studies/calibration/placements.hpp"
#include "orchestrator/present/report/study_reports.hpp"
#include "planner/assessment/conformal.hpp"
#include "planner/calibration/simulated_curve.hpp"

namespace leadline {
namespace {

constexpr std::size_t kCurvePoints = 201;
constexpr std::size_t kMaxDistancesAtOnce = 1'000'000;

std::vector<double> across_range(const planner::CalibrationOptions& range) {
  return planner::evenly_spaced(range.min_mm, range.max_mm, kCurvePoints);
}

double rms_over_curve(const auto& value_at) {
  double sum = 0;
  for (std::size_t i = 0; i < kCurvePoints; ++i) sum += std::pow(value_at(i), 2);
  return std::sqrt(sum / kCurvePoints);
}

/// The median gap between recent placements, which a lunch break does not move.
std::optional<double> seconds_per_placement(const StudyLog& log) {
  std::vector<double> gaps_s;
  for (std::size_t i = log.samples().size(); i > 1 && gaps_s.size() < 9; --i) {
    const db::Entry& told = *log.samples()[i - 1].told;
    if (told.request == 0) break;
    gaps_s.push_back(seconds_between(log.samples()[i - 2].told->at, told.at));
  }
  if (gaps_s.size() < 3) return std::nullopt;
  std::ranges::sort(gaps_s);
  return std::max(0.0, gaps_s[gaps_s.size() / 2]);
}

}  // namespace

Json CalibrationStudy::curve_at(std::span<const double> distances_mm) {
  using Estimate = planner::ErrorEstimate;
  const std::vector<Estimate> estimates = model().predict(distances_mm);
  Json curve;
  for (const auto& [name, field] : {std::pair{"error_mm", &Estimate::error_mm},
                                    {"epistemic_mm", &Estimate::epistemic_mm},
                                    {"aleatoric_mm", &Estimate::aleatoric_mm},
                                    {"lower_mm", &Estimate::lower_mm},
                                    {"upper_mm", &Estimate::upper_mm}}) {
    Json& list = curve[name] = Json::array();
    for (const Estimate& estimate : estimates) list.push_back(estimate.*field);
  }
  for (const planner::NoiseSplit& noise : model().noise(distances_mm)) {
    if (!noise.reading_mm) break;
    curve["placement_noise_mm"].push_back(noise.placement_mm);
    curve["reading_noise_mm"].push_back(*noise.reading_mm);
  }
  const planner::DistanceSpan measured = model().measured();
  Json& outside = curve["outside"] = Json::array();
  for (const double distance_mm : distances_mm) outside.push_back(!measured.contains(distance_mm));

  std::vector<double> scores;
  for (const Sample& sample : log().samples()) {
    if (sample.counts() && sample.told->score) scores.push_back(*sample.told->score);
  }
  if (scores.size() < planner::conformal_rows_needed(kConformalAlpha)) return curve;
  Json& conformal = curve["conformal"] = {{"alpha", kConformalAlpha}, {"samples", scores.size()}};
  const double threshold = planner::conformal_threshold(std::move(scores), kConformalAlpha);
  for (const Estimate& estimate : estimates) {
    const double sd_mm = std::hypot(estimate.epistemic_mm, estimate.aleatoric_mm);
    const planner::Band band = planner::Band::normalised(estimate.error_mm, sd_mm).widened(threshold);
    conformal["lower_mm"].push_back(band.lower);
    conformal["upper_mm"].push_back(band.upper);
  }
  return curve;
}

Json CalibrationStudy::predict(const Call& call) {
  const Fields arguments(call.arguments, "", {"distance_mm"});
  if (arguments.required("distance_mm").size() > kMaxDistancesAtOnce) {
    arguments.reject("distance_mm", "may hold at most 1,000,000 distances");
  }
  const std::vector<double> distances_mm = arguments.numbers("distance_mm", 0, kMaxDistanceMm);
  bind_siblings();
  return curve_at(distances_mm);
}

void CalibrationStudy::add_to_request(const db::Entry& asked, bool /*guess*/, Json& json) {
  json["distance_mm"] = *asked.distance_mm;
}

void CalibrationStudy::add_to_sample(const Sample& sample, Json& json) {
  const db::Entry& told = *sample.told;
  if (told.distance_mm) json["distance_mm"] = *told.distance_mm;
  if (!told.is_answer()) return;
  const planner::Placement placement = placement_of(told, spec_.camera.origin_offset_mm);
  json["true_mm"] = placement.true_mm;
  json["reading_mm"] = *told.reading_mm;
  json["error_mm"] = placement.error_mm();
  json["corrected_error_mm"] = placement.error_mm() - model().predict({&placement.true_mm, 1}).front().error_mm;
  json["readings"] = told.readings;
  if (told.spread_mm) json["spread_mm"] = *told.spread_mm;
  json["camera"] = told.camera;
  json["suspect"] = suspect(told.sample);
}

void CalibrationStudy::add_progress(Json& json) {
  const planner::CalibrationOptions& options = spec_.planner;
  if (options.max_samples) json["max_samples"] = *options.max_samples;
  if (log().state() == db::State::kFinished) return;

  const db::Entry* asked = log().requests().empty() ? nullptr : log().requests().back().asked;
  json["phase"] = asked == nullptr || asked->purpose == "learn" ? "learning"
                  : asked->purpose == "check"                   ? "checking"
                                                                : "drift";
  std::optional<std::size_t> remaining;
  if (const auto outlook = model().outlook(bench())) {
    remaining = outlook->remaining;
    json["out_of_reach"] = outlook->out_of_reach;
    json["supported_mm"] = outlook->supported_mm;
  }
  if (options.max_samples) {
    const std::size_t budget = *options.max_samples - std::min(*options.max_samples, learnt_.size());
    remaining = std::min(budget, remaining.value_or(budget));
  }
  if (!remaining) return;
  json["remaining"] = *remaining;
  json["remaining_s"] =
      static_cast<double>(*remaining) * seconds_per_placement(log()).value_or(options.cost_per_placement_s);
}

void CalibrationStudy::add_to_status(Json& json) {
  const planner::Calibration& fitted = model();
  json["source"] = spec_.camera.source;
  json["places_board"] = spec_.camera.places_board();
  if (awaits_camera()) json["awaits_camera"] = true;
  if (!spec_.camera.type.empty()) json["camera_type"] = spec_.camera.type;
  json["min_mm"] = spec_.planner.min_mm;
  json["max_mm"] = spec_.planner.max_mm;
  add_progress(json);
  if (learnt_.empty()) return;

  if (const auto r_hat = fitted.r_hat()) json["r_hat"] = *r_hat;
  json["odd_unit"] = fitted.odd_unit();
  if (const auto r_hat = fitted.r_hat()) json["r_hat"] = *r_hat;
  if (const auto drift = fitted.drift()) {
    json["drift_mm"] = drift->change_mm;
    json["drifted"] = drift->significant;
  }
  json["suspects"] = std::ranges::count_if(learnt_, [&](std::int64_t sample) { return suspect(sample); });
  const std::vector<double> distances_mm = across_range(spec_.planner);
  const std::vector<planner::ErrorEstimate> curve = fitted.predict(distances_mm);
  json["rms_before_mm"] = rms_over_curve([&](std::size_t i) { return curve[i].error_mm; });
  json["rms_after_mm"] = rms_over_curve([&](std::size_t i) { return curve[i].epistemic_mm; });
  if (!spec_.camera.simulated()) return;
  const auto truth = planner::simulated_curve(spec_.camera.curve, spec_.camera.seed).error_mm;
  json["true_rms_before_mm"] = rms_over_curve([&](std::size_t i) { return truth(distances_mm[i]); });
  json["true_rms_after_mm"] = rms_over_curve([&](std::size_t i) { return truth(distances_mm[i]) - curve[i].error_mm; });
}

std::optional<Json> CalibrationStudy::previous_calibration(std::span<const double> distances_mm) const {
  if (learnt_.empty()) return std::nullopt;
  const std::string& serial = log().sample(learnt_.back()).told->camera;
  if (serial == spec_.camera.type || serial == spec_.camera.source) return std::nullopt;
  const std::vector<db::StudyRow> rows = context().file.studies();
  const auto last = std::find_if(rows.rbegin(), rows.rend(), [&](const db::StudyRow& other) {
    return other.id < row().id && other.samples > 0 && other.camera == serial && other.camera_type == row().camera_type;
  });
  if (last == rows.rend()) return std::nullopt;
  CalibrationStudy earlier(context(), *last);
  earlier.load();
  return Json{{"name", last->name},
              {"at", format_time(last->updated_at)},
              {"error_mm", earlier.curve_at(distances_mm)["error_mm"]}};
}

void CalibrationStudy::add_to_details(Json& json) {
  const std::vector<double> distances_mm = across_range(spec_.planner);
  Json& curve = json["curve"] = curve_at(distances_mm);
  curve["distance_mm"] = distances_mm;
  if (spec_.planner.has_tolerance()) {
    for (const double distance_mm : distances_mm)
      curve["tolerance_mm"].push_back(spec_.planner.tolerance_at(distance_mm));
  }
  json["scores"] = {{"distance_mm", model().candidates_mm()}, {"score", model().scores(bench())}};

  std::vector<double> true_mm;
  std::vector<double> error_mm;
  std::vector<bool> suspects;
  for (const planner::Placement& placement : model().placements()) {
    suspects.push_back(model().suspect(true_mm.size()));
    true_mm.push_back(placement.true_mm);
    error_mm.push_back(placement.error_mm());
  }
  json["points"] = {{"sample", learnt_}, {"true_mm", true_mm}, {"error_mm", error_mm}, {"suspect", suspects}};

  Json& checks = json["checks"] = Json::array();
  for (const planner::CheckResult& check : model().checks()) {
    checks.push_back({{"sample", learnt_[check.placement]},
                      {"true_mm", check.true_mm},
                      {"residual_mm", check.residual_mm},
                      {"noise_mm", check.noise_mm},
                      {"tolerance_mm", check.tolerance_mm}});
  }

  Json& unreachable = json["unreachable_mm"] = Json::array();
  for (const db::Entry* told : unreachable_) unreachable.push_back(*told->distance_mm);
  json["siblings"] = siblings_;
  if (auto previous = previous_calibration(distances_mm)) json["previous"] = std::move(*previous);
}

std::string CalibrationStudy::render_report(const Json& details) const { return calibration_report(details); }

}  // namespace leadline
