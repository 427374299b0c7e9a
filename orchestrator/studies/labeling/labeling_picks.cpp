// Which items go to whoever asks.
#include <algorithm>
#include <cmath>

#include "orchestrator/studies/labeling/labeling_study.hpp"
#include "planner/numeric/random.hpp"

namespace leadline {
namespace {

constexpr double kRetryWhenEmptyS = 60;
constexpr std::uint64_t kAuditStream = 0xa0d17;

/// Audits are spread evenly, so that even a short campaign has its share.
bool is_audit(std::int64_t request, double share) {
  return std::floor(static_cast<double>(request) * share) > std::floor(static_cast<double>(request - 1) * share);
}

}  // namespace

Study::Offer LabelingStudy::offer(const Actor& actor, const Wish& wish) {
  Offer offered = offer_items(actor, wish);
  if (wish.driven) robot_shortfall_ = offered.shortfall;
  return offered;
}

Study::Offer LabelingStudy::offer_items(const Actor& actor, const Wish& wish) {
  if (robot_waiting_ != nullptr && actor.name == spec_.robot.name) {
    return {.shortfall = {"robot_waiting", robot_waiting_->reason, kRetryWhenEmptyS}};
  }
  Offer offer;
  for (const std::int64_t number : log().open_requests()) {
    if (wish.resume && offer.again.size() < wish.count && log().request(number).asked->who == actor.name) {
      offer.again.push_back(number);
    }
  }
  std::size_t count = wish.count - offer.again.size();
  if (auto closed = check_window(actor.robot ? Workers::kRobots : Workers::kPeople, count)) {
    offer.shortfall = std::move(*closed);
    return offer;
  }
  if (spec_.max_samples) {
    count = std::clamp<std::int64_t>(*spec_.max_samples - log().count() - std::ssize(log().open_requests()), 0, count);
  }
  propose_grasps();
  if (count > 0 && pool_.size() > 0) offer.fresh = pick(actor, count);
  if (offer.fresh.empty()) offer.shortfall = nothing_free();
  return offer;
}

std::vector<db::Entry> LabelingStudy::pick(const Actor& actor, std::size_t count) {
  std::vector<db::Entry> picks;
  for (const std::size_t item : ledger_.waiting_for(actor.name, actor.robot, count)) {
    const char* purpose = ledger_.is_queued(item) ? "help" : "overlap";
    picks.push_back({.purpose = purpose, .item = pool_.id(item), .rule = purpose});
  }

  std::vector<std::size_t> drawn;
  planner::PickRequest request{.available =
                                   [&](std::size_t item) {
                                     return !pool_.is_held_back(item) && ledger_.is_free(item, actor.name) &&
                                            std::ranges::count(drawn, item) == 0;
                                   },
                               .group_change_cost = spec_.object_change_cost};
  if (last_item_.contains(actor.name)) request.group = pool_.object_number(last_item_.at(actor.name));
  for (const std::int64_t number : log().open_requests()) {
    request.lent.push_back(pool_.require(log().request(number).asked->item));
  }

  // Counted over the planner's own picks, since overlap could otherwise take every place that is due an audit.
  const double audit_share = spec_.planner.rule == "random" ? 1 : spec_.audit_share;
  std::vector<db::Entry> audits;
  for (std::size_t place = picks.size(); place < count; ++place) {
    const auto number = static_cast<std::int64_t>(planned_ + place - picks.size()) + 1;
    if (!is_audit(number, audit_share)) continue;
    if (auto audit = draw_audit(request, number)) {
      drawn.push_back(pool_.require(audit->item));
      request.lent.push_back(drawn.back());
      audits.push_back(std::move(*audit));
    }
  }
  request.count = count - picks.size() - audits.size();
  if (request.count > 0) {
    for (const planner::ItemPick& chosen : learner().pick(request)) {
      picks.push_back(
          {.purpose = "learn", .item = pool_.id(chosen.item), .rule = spec_.planner.rule, .score = chosen.score});
    }
  }
  std::ranges::move(audits, std::back_inserter(picks));
  return picks;
}

/// Uniform over the items that are free. The model's prediction goes with the request, from before it can learn the
/// label.
std::optional<db::Entry> LabelingStudy::draw_audit(const planner::PickRequest& request, std::int64_t number) {
  planner::Random random = planner::Random(spec_.planner.seed).fork(kAuditStream).fork(number);
  std::size_t item = random.below(pool_.size());
  for (int tries = 0; tries < 64 && !request.available(item); ++tries) item = random.below(pool_.size());
  if (!request.available(item)) {
    std::vector<std::size_t> free;
    for (std::size_t other = 0; other < pool_.size(); ++other) {
      if (request.available(other)) free.push_back(other);
    }
    if (free.empty()) return std::nullopt;
    item = free[random.below(free.size())];
  }
  const Json detail = {{"probabilities", learner().probabilities(pool_.features(item))}};
  return db::Entry{.purpose = "audit", .item = pool_.id(item), .rule = "random", .detail = detail.dump()};
}

Study::Shortfall LabelingStudy::nothing_free() const {
  if (log().open_requests().empty()) {
    return {"no_items",
            pool_.size() == 0 ? "The study has no items yet; import a table."
                              : "No item is left for you; import more, or finish the study.",
            kRetryWhenEmptyS};
  }
  double wait_s = kRetryWhenEmptyS;
  for (const std::int64_t number : log().open_requests()) {
    if (const auto& end = log().request(number).expires_at) wait_s = std::min(wait_s, seconds_between(now(), *end));
  }
  return {"all_lent", "All that is left is lent out; some may come back.", std::max(wait_s, 0.0)};
}

}  // namespace leadline
