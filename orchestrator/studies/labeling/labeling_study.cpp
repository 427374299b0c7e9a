// A labeling study's part in the loop: its state, its leases and its answers.
#include "orchestrator/studies/labeling/labeling_study.hpp"

#include <fmt/core.h>

namespace leadline {

LabelingStudy::LabelingStudy(StudyContext context, const db::StudyRow& row)
    : Study(std::move(context), row),
      spec_(parse_labeling_spec(Json::parse(row.spec))),
      pool_(spec_.planner, spec_.quality_gate),
      ledger_(spec_) {}

void LabelingStudy::apply(const db::Entry& entry) {
  using enum db::Kind;
  if (!entry.item.empty()) ledger_.apply(entry, pool_.require(entry.item));
  if (entry.is_answer() || entry.kind == kWithdrawal || entry.kind == kItems) ++changes_;
  switch (entry.kind) {
    case kItems: {
      const std::size_t held_out = pool_.held_out().labels.size();
      pool_.add(context().file.items(row().id, log().entries().size() - 1), Json::parse(entry.detail));
      if (pool_.held_out().labels.size() != held_out) assessed_ = nullptr;
      break;
    }
    case kRequest:
      last_item_[entry.who] = pool_.require(entry.item);
      if (entry.purpose == "audit" || entry.purpose == "learn") ++planned_;
      if (entry.purpose == "audit") audit_requests_.push_back(entry.request);
      break;
    case kSample:
      if (entry.outcome == db::Outcome::kFault) ++fault_streaks_[entry.who];
      if (entry.is_answer()) fault_streaks_.erase(entry.who);
      break;
    case kWithdrawal:
      assessed_ = nullptr;
      break;
    case kAssessed: {
      assessed_ = &entry;
      const Json scores = Json::parse(entry.detail).at("quality");
      std::erase_if(held_out_curve_, [&](const CurvePoint& point) { return point.labels >= entry.samples_seen; });
      held_out_curve_.push_back(
          {entry.samples_seen,
           {scores.at("samples"), scores.at("accuracy"), scores.at("accuracy_lower"), scores.at("accuracy_upper")}});
      break;
    }
    case kRobotWaiting:
      robot_waiting_ = &entry;
      break;
    case kResumed:
      if (entry.who.empty()) break;  // Only a person vouches for the robot.
      robot_waiting_ = nullptr;
      fault_streaks_.clear();
      break;
    case kWindowOpened:
    case kWindowClosed:
      window_ends_[entry.robot ? 1 : 0] = entry.expires_at;
      break;
    default:
      break;
  }
}

planner::Learner& LabelingStudy::learner() {
  ledger_.teach(pool_.learner());
  return pool_.learner();
}

void LabelingStudy::keep_time() {
  std::vector<db::Entry> entries;
  const Time time = now();
  for (const std::int64_t number : log().open_requests()) {
    const Request& request = log().request(number);
    const db::Entry& asked = *request.asked;
    // A request with no lease is the running command's. In a study just loaded, that command died with its service.
    const bool lost = !request.expires_at && !recovered_;
    if (!lost && !(request.expires_at && *request.expires_at <= time)) continue;
    entries.push_back({.kind = asked.robot ? db::Kind::kSample : db::Kind::kRelease,
                       .who = asked.who,
                       .robot = asked.robot,
                       .request = number,
                       .purpose = asked.purpose,
                       .item = asked.item,
                       .outcome = asked.robot ? db::Outcome::kUnknown : db::Outcome::kAnswered,
                       .reason = lost ? "the service stopped during the trial" : "the lease ran out"});
    if (lost) entries.push_back(robot_must_wait(asked));
  }
  record(std::move(entries));
  recovered_ = true;
  if (spec_.schedule) follow_windows();
}

Fields::Names LabelingStudy::answer_keys() const {
  static const Fields::Names kKeys = {"label", "item", "features"};
  return kKeys;
}

Json LabelingStudy::take_answer(const Fields& arguments, db::Entry answer, const Actor& actor) {
  if (answer.outcome == db::Outcome::kAnswered) {
    const std::string label = arguments.name("label");
    const std::optional<int> index = match_class(spec_.classes(), label);
    if (!index) {
      const std::vector<std::string_view> classes(spec_.classes().begin(), spec_.classes().end());
      throw std::invalid_argument(fmt::format("`label` cannot be \"{}\"; {}", label, suggest(label, classes)));
    }
    answer.label = spec_.classes()[*index];
  } else if (arguments.has("label")) {
    arguments.reject("outcome", "cannot go with a label");
  }

  db::Items fresh;
  if (answer.request == 0) {
    answer.item = item_given(arguments, fresh);
  } else if (arguments.name("item", answer.item) != answer.item) {
    throw conflict(fmt::format("Request {} is for item \"{}\", not this one.", answer.request, answer.item));
  }
  if (!fresh.ids.empty()) return store(std::move(answer), actor, {.items = &fresh}, {items_entry(*pool_.schema(), {})});

  std::vector<db::Entry> preceding;
  if (answer.outcome == db::Outcome::kUnknown && answer.request != 0 && !log().request(answer.request).expires_at) {
    preceding.push_back(robot_must_wait(*log().request(answer.request).asked));
  }
  return store(std::move(answer), actor, {}, std::move(preceding));
}

void LabelingStudy::take_stock() {
  for (const auto& [who, faults] : fault_streaks_) {
    if (faults < spec_.robot.max_faults || log().state() != db::State::kActive) continue;
    record({{.kind = db::Kind::kPaused,
             .reason = fmt::format("{} had {} faults in a row; check it, then resume the campaign.", who, faults)}});
  }
  assess_held_out();
}

std::optional<std::string> LabelingStudy::ending() {
  if (spec_.max_samples && log().count() >= *spec_.max_samples) {
    return fmt::format("The budget of {} labels is spent.", *spec_.max_samples);
  }
  if (spec_.schedule && spec_.schedule->is_over(now())) return "The schedule has ended.";
  if (!spec_.target_accuracy && !spec_.plateau) return std::nullopt;
  const std::vector<CurvePoint> curve = learning_curve();
  if (spec_.target_accuracy && has_reached(curve, *spec_.target_accuracy)) {
    return fmt::format("Accuracy has reached its target of {:g}%.", 100 * *spec_.target_accuracy);
  }
  if (spec_.plateau && has_levelled_off(curve, *spec_.plateau)) {
    return fmt::format("The last {} labels brought no gain in accuracy.", *spec_.plateau);
  }
  return std::nullopt;
}

}  // namespace leadline
