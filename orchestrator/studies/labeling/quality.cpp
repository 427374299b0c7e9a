#include "orchestrator/studies/labeling/quality.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "orchestrator/loop/study.hpp"
#include "orchestrator/studies/labeling/picker.hpp"
#include "planner/assessment/conformal.hpp"

namespace leadline {
namespace {

constexpr std::int64_t kEnoughItems = 30;
constexpr double kLeastGain = 0.005;

event::Assessment assessment_of(const ScoredItems& scored, api::QualitySource source) {
  const planner::ClassScores scores = planner::score_classes(scored.view());
  event::Assessment assessment{{.source = source,
                                .samples = std::ssize(scored.labels),
                                .accuracy = scores.accuracy.value,
                                .accuracy_lower = scores.accuracy.lower,
                                .accuracy_upper = scores.accuracy.upper,
                                .brier = scores.brier,
                                .nll = scores.nll,
                                .ece = scores.ece}};
  for (const planner::ReliabilityBin& bin : scores.bins) {
    const auto index = static_cast<double>(assessment.reliability.size());
    assessment.reliability.push_back({index / planner::kReliabilityBins, (index + 1) / planner::kReliabilityBins,
                                      static_cast<std::int64_t>(bin.frequency.trials), bin.mean_probability,
                                      bin.frequency.value});
  }
  return assessment;
}

}  // namespace

void Quality::follow(const Entry& entry) {
  if (const auto* asked = entry.as<event::Asked>(); asked != nullptr && asked->purpose == api::Purpose::kAudit) {
    audit_requests_.push_back(asked->request);
  }
  if (const auto* added = entry.as<event::ItemsAdded>(); added != nullptr && added->detail->held_out) outdated_ = true;
  if (const auto* assessed = entry.as<event::Assessed>()) {
    std::erase_if(assessed_, [&](const event::Assessed& old) { return old.samples_seen >= assessed->samples_seen; });
    assessed_.push_back(*assessed);
    outdated_ = false;
  }
}

std::optional<event::Assessed> Quality::assess_if_due() {
  const std::int64_t count = history_.count();
  const std::int64_t last = assessed_.empty() ? 0 : assessed_.back().samples_seen;
  if (count == 0 || (!outdated_ && std::abs(count - last) < std::max<std::int64_t>(last / 10, 5))) return std::nullopt;
  const ScoredItems scored = scored_items();
  if (scored.labels.empty()) return std::nullopt;
  const bool held_out = !pool_.held_out().labels.empty();
  return event::Assessed{count, event::detail(assessment_of(
                                    scored, held_out ? api::QualitySource::kHeldOut : api::QualitySource::kAudit))};
}

std::optional<event::Assessment> Quality::latest() const {
  return assessed_.empty() ? std::nullopt : std::optional(*assessed_.back().detail);
}

api::LearningCurve Quality::learning_curve() const {
  api::LearningCurve curve;
  for (const event::Assessed& point : assessed_) {
    curve.labels.push_back(point.samples_seen);
    curve.accuracy.push_back(point.detail->quality.accuracy);
    curve.lower.push_back(point.detail->quality.accuracy_lower);
    curve.upper.push_back(point.detail->quality.accuracy_upper);
  }
  return curve;
}

std::optional<std::string> Quality::ending() const {
  const api::LabelingStopSpec& stop = setup_.spec.stop;
  if (assessed_.empty() || assessed_.back().detail->quality.samples < kEnoughItems) return std::nullopt;
  if (stop.accuracy && assessed_.back().detail->quality.accuracy_lower >= *stop.accuracy) {
    return fmt::format("Accuracy has reached its target of {:g}%.", 100 * *stop.accuracy);
  }
  const event::Assessed* best = nullptr;
  for (const event::Assessed& point : assessed_) {
    if (point.detail->quality.samples < kEnoughItems) continue;
    if (best == nullptr || point.detail->quality.accuracy > best->detail->quality.accuracy + kLeastGain) best = &point;
  }
  if (!stop.plateau || assessed_.back().samples_seen - best->samples_seen < *stop.plateau) return std::nullopt;
  return fmt::format("The last {} labels brought no gain in accuracy.", *stop.plateau);
}

ScoredItems Quality::audits() const {
  ScoredItems scored{setup_.planner.classes};
  for (const std::int64_t number : audit_requests_) {
    const Request& request = history_.request(number);
    const std::optional<int> label = votes_.label(pool_.catalog().require(item_of(request.subject)));
    if (!label || request.sample == 0 || !history_.sample(request.sample).counts()) continue;
    scored.labels.push_back(*label);
    std::ranges::copy(request.detail->probabilities, std::back_inserter(scored.probabilities));
    scored.probabilities.resize(scored.labels.size() * scored.classes);  // A class may have been added since.
  }
  return scored;
}

ScoredItems Quality::scored_items() {
  const HeldOut& held_out = pool_.held_out();
  if (held_out.labels.empty()) return audits();
  const std::vector<float> probabilities = pool_.learner().probabilities(held_out.features);
  return {setup_.planner.classes, {probabilities.begin(), probabilities.end()}, held_out.labels};
}

std::optional<ConformalThreshold> Quality::conformal_threshold() {
  const ScoredItems scored = scored_items();
  if (scored.labels.size() < planner::conformal_rows_needed(kConformalAlpha)) return std::nullopt;
  return ConformalThreshold{kConformalAlpha, std::ssize(scored.labels),
                            planner::conformal_threshold(planner::class_set_scores(scored.view()), kConformalAlpha)};
}

}  // namespace leadline
