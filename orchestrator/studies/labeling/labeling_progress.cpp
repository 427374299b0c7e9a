// How good the model is, and who did the work.
#include <algorithm>

#include "orchestrator/studies/labeling/labeling_study.hpp"

namespace leadline {
namespace {

/// The held-out table is scored again when the labels have grown by this share.
constexpr double kAssessmentGrowth = 0.1;
constexpr std::int64_t kLeastLabelsBetweenAssessments = 5;

Json count_outcomes(const StudyLog& log, Time start, Time end) {
  std::map<std::string_view, std::int64_t> counts;
  for (const auto& [told, withdrawal] : log.samples()) {
    if (withdrawal == nullptr && start <= told->at && told->at <= end) ++counts[db::name_of(told->outcome)];
  }
  return counts;
}

}  // namespace

ScoredItems LabelingStudy::audits() const {
  ScoredItems scored{spec_.planner.classes};
  for (const std::int64_t number : audit_requests_) {
    const Request& request = log().request(number);
    const std::optional<int> label = ledger_.label(pool_.require(request.asked->item));
    if (!label || request.sample == 0 || !log().sample(request.sample).counts()) continue;
    scored.labels.push_back(*label);
    scored.labels_seen.push_back(request.asked->samples_seen);
    const Json detail = Json::parse(request.asked->detail);
    for (const double probability : detail.at("probabilities")) scored.probabilities.push_back(probability);
  }
  return scored;
}

ScoredItems LabelingStudy::scored_items() {
  const HeldOut& held_out = pool_.held_out();
  if (held_out.labels.empty()) return audits();
  if (held_out_cache_.first != changes_) {
    const std::vector<float> probabilities = learner().probabilities(held_out.features);
    ScoredItems scored{spec_.planner.classes, {probabilities.begin(), probabilities.end()}};
    for (const std::string& label : held_out.labels) scored.labels.push_back(*match_class(spec_.classes(), label));
    held_out_cache_ = {changes_, std::move(scored)};
  }
  return held_out_cache_.second;
}

void LabelingStudy::assess_held_out() {
  const std::int64_t count = log().count();
  if (pool_.held_out().labels.empty() || (count == 0 && held_out_curve_.empty())) return;
  if (assessed_ != nullptr && (count != spec_.max_samples || count == assessed_->samples_seen)) {
    const auto growth = static_cast<std::int64_t>(kAssessmentGrowth * static_cast<double>(assessed_->samples_seen));
    if (count < assessed_->samples_seen + std::max(growth, kLeastLabelsBetweenAssessments)) return;
  }
  record({{.kind = db::Kind::kAssessed,
           .samples_seen = count,
           .detail = describe_quality(scored_items().all(), "held_out").dump()}});
}

std::vector<CurvePoint> LabelingStudy::learning_curve() const {
  return pool_.held_out().labels.empty() ? audit_curve(audits()) : held_out_curve_;
}

Json LabelingStudy::quality() {
  if (assessed_ != nullptr) return Json::parse(assessed_->detail);
  const ScoredItems scored = audits();
  if (scored.labels.empty()) return {{"reliability", Json::array()}};
  return describe_quality(scored.recent(scored.labels.size()), "audit");
}

Json LabelingStudy::labelers() const {
  struct Work {
    std::int64_t labels = 0;
    std::int64_t other_outcomes = 0;
    std::int64_t withdrawn = 0;
    const db::Entry* last = nullptr;
  };
  std::map<std::string, Work> by_name;
  for (const auto& [told, withdrawal] : log().samples()) {
    Work& work = by_name[told->who];
    ++(withdrawal != nullptr ? work.withdrawn : told->is_answer() ? work.labels : work.other_outcomes);
    work.last = told;
  }
  const std::map<std::string, Agreement> agreement = ledger_.agreement();
  Json list = Json::array();
  for (const auto& [name, work] : by_name) {
    Json json = {{"name", name},
                 {"robot", work.last->robot},
                 {"labels", work.labels},
                 {"other_outcomes", work.other_outcomes},
                 {"withdrawn", work.withdrawn},
                 {"last_at", format_time(work.last->at)}};
    if (const auto found = agreement.find(name); found != agreement.end()) {
      json["compared"] = found->second.compared;
      json["agreement"] = static_cast<double>(found->second.agreed) / static_cast<double>(found->second.compared);
    }
    list.push_back(std::move(json));
  }
  return list;
}

Json LabelingStudy::last_window() const {
  std::optional<Window> last;
  for (const Workers workers : {Workers::kRobots, Workers::kPeople}) {
    if (spec_.schedule && !last) last = spec_.schedule->last_closed(now(), workers);
    if (last && last->end <= row().created_at) last.reset();
  }
  const Time start = last ? last->start : now() - std::chrono::days(1);
  const Time end = last ? last->end : now();
  // A trial that the window's end overtook belongs to the window.
  const Time last_answer = last ? after(end, spec_.robot.command.time_limit_s) : end;
  std::map<std::string, std::int64_t> by_labeler;
  std::int64_t labels = 0;
  for (const Sample& sample : log().samples()) {
    if (!sample.counts() || sample.told->at < start || sample.told->at > last_answer) continue;
    ++by_labeler[sample.told->who];
    ++labels;
  }
  return {{"start", format_time(start)},
          {"end", format_time(end)},
          {"labels", labels},
          {"outcomes", count_outcomes(log(), start, last_answer)},
          {"labelers", by_labeler}};
}

void LabelingStudy::add_to_status(Json& json) {
  json["classes"] = spec_.classes();
  json["features"] = pool_.feature_names();
  if (pool_.schema() != nullptr) json["columns"] = *pool_.schema();
  json["items"] = pool_.size();
  if (spec_.quality_gate) json["held_back"] = pool_.held_back();
  // Asking brings the model up to date, which the status of other models need not wait for.
  if (spec_.planner.model == "mcmc" && !ledger_.labels().empty()) json["r_hat"] = learner().r_hat().value();
  json["labelled_items"] = ledger_.labels().size();
  if (spec_.max_samples) json["max_samples"] = *spec_.max_samples;
  if (Json measured = quality(); measured.contains("quality")) json["quality"] = std::move(measured["quality"]);
  if (spec_.planner.model == "mcmc" && log().count() > 0) {
    if (const auto r_hat = learner().r_hat()) json["r_hat"] = *r_hat;
  }
  add_campaign_status(json);
}

void LabelingStudy::add_to_details(Json& json) {
  Json& curve = json["learning_curve"];
  for (const char* name : {"labels", "accuracy", "lower", "upper"}) curve[name] = Json::array();
  for (const CurvePoint& point : learning_curve()) {
    curve["labels"].push_back(point.labels);
    curve["accuracy"].push_back(point.accuracy.value);
    curve["lower"].push_back(point.accuracy.lower);
    curve["upper"].push_back(point.accuracy.upper);
  }
  std::vector<std::int64_t> class_counts(spec_.planner.classes);
  for (const planner::ItemLabel& labelled : ledger_.labels()) ++class_counts[labelled.label];
  json["reliability"] = quality()["reliability"];
  json["class_counts"] = class_counts;
  json["outcomes"] = count_outcomes(log(), Time::min(), Time::max());
  json["labelers"] = labelers();
  json["last_window"] = last_window();
}

}  // namespace leadline
