#include "orchestrator/studies/calibration/curve_fit.hpp"

#include <algorithm>
#include <cmath>

#include "orchestrator/loop/study.hpp"
#include "orchestrator/studies/calibration/placements.hpp"
#include "orchestrator/studies/calibration/siblings.hpp"
#include "planner/assessment/conformal.hpp"

namespace leadline {
namespace {

std::optional<api::ConformalBand> conformal_band(const History& history,
                                                 std::span<const planner::ErrorEstimate> estimates) {
  std::vector<double> scores;
  for (const Sample& sample : history.samples()) {
    if (sample.counts() && placement_in(sample)->score) scores.push_back(*placement_in(sample)->score);
  }
  if (scores.size() < planner::conformal_rows_needed(kConformalAlpha)) return std::nullopt;
  api::ConformalBand conformal{kConformalAlpha, std::ssize(scores)};
  const double threshold = planner::conformal_threshold(std::move(scores), kConformalAlpha);
  for (const planner::ErrorEstimate& estimate : estimates) {
    const double sd_mm = std::hypot(estimate.epistemic_mm, estimate.aleatoric_mm);
    const planner::Band band = planner::Band::normalised(estimate.error_mm, sd_mm).widened(threshold);
    conformal.lower_mm.push_back(band.lower);
    conformal.upper_mm.push_back(band.upper);
  }
  return conformal;
}

}  // namespace

CurveFit::CurveFit(const CalibrationSetup& setup, const History& history, db::LabFile& file,
                   std::vector<api::Sibling> siblings)
    : setup_(setup), history_(history), file_(file), siblings_(std::move(siblings)) {}

void CurveFit::follow(const Entry& entry) {
  using enum api::EventType;
  const api::EventType type = entry.type();
  if (type == kSiblings) siblings_ = *entry.as<event::SiblingsChosen>()->detail;
  if (type == kSiblings || type == kWithdrawal) model_.reset();
  if (type == kSiblings || type == kWithdrawal || type == kSample || type == kAmended) changed_at_ = history_.length();
  if (const auto* told = entry.as<event::Told>(); told != nullptr && !told->answered())
    unanswered_.push_back(told->sample);
}

const planner::Calibration& CurveFit::model() {
  if (!model_) {
    model_.emplace(setup_.planner, load_siblings(file_, siblings_));
    samples_offered_ = 0;
    learnt_.clear();
  }
  std::vector<planner::Placement> placements;
  for (; samples_offered_ < history_.samples().size(); ++samples_offered_) {
    const Sample& sample = history_.samples()[samples_offered_];
    if (!sample.counts()) continue;
    planner::Placement& placement = placements.emplace_back(to_planner(sample, Origin(setup_.camera)));
    placement.timed = sample.purpose != api::Purpose::kImport && !setup_.camera.replays_placements;
    const auto* asked =
        sample.request ? std::get_if<event::Distance>(&history_.request(*sample.request).subject) : nullptr;
    if (asked != nullptr) placement.asked_mm = asked->distance_mm;
    learnt_.push_back(sample.sample);
  }
  if (!placements.empty()) model_->add(placements);
  return *model_;
}

// A skipped distance is also given up, or else the same samples would pick it again at once.
std::vector<event::NoAnswer> CurveFit::given_up() const {
  std::vector<event::NoAnswer> found;
  for (const std::int64_t number : unanswered_) {
    const Sample& sample = history_.sample(number);
    const auto& none = std::get<event::NoAnswer>(sample.answer);
    const bool gives_up = none.outcome == api::Outcome::kUnreachable || none.outcome == api::Outcome::kSkipped;
    if (gives_up && !sample.withdrawal && std::holds_alternative<event::Distance>(none.subject)) found.push_back(none);
  }
  return found;
}

planner::Bench CurveFit::bench() const {
  planner::Bench bench;
  for (const event::NoAnswer& none : given_up()) {
    const double distance_mm = std::get<event::Distance>(none.subject).distance_mm;
    bench.unreachable.push_back({distance_mm, none.farther ? INFINITY : distance_mm});
  }
  return bench;
}

const std::vector<std::int64_t>& CurveFit::learnt() {
  model();
  return learnt_;
}

bool CurveFit::suspect(const Sample& sample) {
  if (!sample.counts()) return false;
  const planner::Calibration& fitted = model();
  return fitted.suspect(std::ranges::lower_bound(learnt_, sample.sample) - learnt_.begin());
}

api::Curve CurveFit::curve_at(std::span<const double> distances_mm) {
  const std::vector<planner::ErrorEstimate> estimates = model().predict(distances_mm);
  api::Curve curve{.distance_mm = {distances_mm.begin(), distances_mm.end()}};
  for (const planner::ErrorEstimate& estimate : estimates) {
    curve.error_mm.push_back(estimate.error_mm);
    curve.epistemic_mm.push_back(estimate.epistemic_mm);
    curve.aleatoric_mm.push_back(estimate.aleatoric_mm);
    curve.lower_mm.push_back(estimate.lower_mm);
    curve.upper_mm.push_back(estimate.upper_mm);
  }
  if (!distances_mm.empty() && model().noise(distances_mm.first(1)).front().reading_mm) {
    curve.placement_noise_mm.emplace();
    curve.reading_noise_mm.emplace();
    for (const planner::NoiseSplit& noise : model().noise(distances_mm)) {
      curve.placement_noise_mm->push_back(noise.placement_mm);
      curve.reading_noise_mm->push_back(noise.reading_mm.value());
    }
  }
  const planner::DistanceSpan measured = model().measured();
  for (const double distance_mm : distances_mm) curve.outside.push_back(!measured.contains(distance_mm));
  curve.conformal = conformal_band(history_, estimates);
  return curve;
}

api::Curve interpolate(const api::Curve& curve, std::span<const double> distances_mm) {
  const std::vector<double>& nodes = curve.distance_mm;
  api::Curve between = curve;
  between.distance_mm.assign(distances_mm.begin(), distances_mm.end());
  between.tolerance_mm.reset();
  between.outside.clear();
  std::vector<std::pair<std::size_t, double>> places;  // The node above, and the share of the way to it.
  for (const double mm : distances_mm) {
    const std::size_t above = std::upper_bound(nodes.begin() + 1, nodes.end() - 1, mm) - nodes.begin();
    const double share = (mm - nodes[above - 1]) / (nodes[above] - nodes[above - 1]);
    places.emplace_back(above, std::clamp(share, 0.0, 1.0));
    between.outside.push_back(share < 0 || share > 1 || curve.outside[share < 0.5 ? above - 1 : above]);
  }
  const auto resample = [&](std::vector<double>& values) {
    const std::vector<double> at_nodes = std::exchange(values, {});
    for (const auto& [above, share] : places) values.push_back(std::lerp(at_nodes[above - 1], at_nodes[above], share));
  };
  for (auto* values :
       {&between.error_mm, &between.epistemic_mm, &between.aleatoric_mm, &between.lower_mm, &between.upper_mm}) {
    resample(*values);
  }
  if (between.reading_noise_mm) resample(*between.reading_noise_mm), resample(*between.placement_noise_mm);
  if (between.conformal) resample(between.conformal->lower_mm), resample(between.conformal->upper_mm);
  return between;
}

}  // namespace leadline
