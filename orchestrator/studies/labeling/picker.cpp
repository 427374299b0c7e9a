#include "orchestrator/studies/labeling/picker.hpp"

#include <algorithm>
#include <cmath>

#include "orchestrator/api/reflection.hpp"
#include "planner/numeric/random.hpp"

namespace leadline {
namespace {

constexpr std::uint64_t kAuditStream = 0xa0d17;

/// Audits are spread evenly, so that even a short campaign has its share.
bool is_audit(std::int64_t request, double share) {
  return std::floor(static_cast<double>(request) * share) > std::floor(static_cast<double>(request - 1) * share);
}

}  // namespace

void Picker::follow(const Entry& entry) {
  const auto* asked = entry.as<event::Asked>();
  if (asked == nullptr) return;
  last_item_[entry.by.name] = item_of(asked->subject);
  if (asked->purpose == api::Purpose::kAudit || asked->purpose == api::Purpose::kLearn) ++planned_;
  if (asked->detail && asked->detail->r_hat) r_hat_ = asked->detail->r_hat;
}

std::vector<event::Asked> Picker::pick(const Author& asker, std::size_t count) {
  const Catalog& catalog = pool_.catalog();
  std::vector<event::Asked> picks;
  for (const std::size_t item : votes_.waiting_for(asker, count)) {
    const api::Purpose purpose = votes_.is_queued(item) ? api::Purpose::kHelp : api::Purpose::kOverlap;
    picks.push_back({.purpose = purpose, .subject = event::Item{catalog.id(item)}, .rule = api::name_of(purpose)});
  }

  std::vector<std::size_t> drawn;
  const auto available = [&](std::size_t item) {
    return pool_.may_be_picked(item) && votes_.is_free(item, asker.name) && std::ranges::count(drawn, item) == 0;
  };
  planner::PickRequest request{.available = available, .group_change_cost = setup_.spec.cost.object_change};
  if (const auto last = last_item_.find(asker.name); last != last_item_.end()) {
    request.group = catalog.object_numbers()[catalog.require(last->second)];
  }
  for (const auto& [number, lease] : history_.leases().open()) {
    request.lent.push_back(catalog.require(item_of(history_.request(number).subject)));
  }

  // Counted over the planner's own picks, since overlap could otherwise take every place that is due an audit.
  const double audit_share = setup_.planner.rule == "random" ? 1 : setup_.spec.requests.audit_share;
  std::vector<event::Asked> audits;
  for (std::size_t place = picks.size(); place < count; ++place) {
    const auto number = static_cast<std::int64_t>(planned_ + place - picks.size()) + 1;
    if (!is_audit(number, audit_share)) continue;
    if (auto audit = draw_audit(request, number)) {
      drawn.push_back(catalog.require(item_of(audit->subject)));
      request.lent.push_back(drawn.back());
      audits.push_back(std::move(*audit));
    }
  }
  request.count = count - picks.size() - audits.size();
  if (request.count > 0) {
    for (const planner::ItemPick& chosen : pool_.learner().pick(request)) {
      picks.push_back(
          {.subject = event::Item{catalog.id(chosen.item)}, .rule = setup_.planner.rule, .score = chosen.score});
    }
    if (const auto r_hat = pool_.learner().r_hat(); r_hat && !picks.empty()) {
      picks.back().detail = event::detail(event::Belief{.r_hat = r_hat});
    }
  }
  std::ranges::move(audits, std::back_inserter(picks));
  return picks;
}

/// Uniform over the items that are free. The model's prediction goes with the request, from before it can learn the
/// label.
std::optional<event::Asked> Picker::draw_audit(const planner::PickRequest& request, std::int64_t number) {
  planner::Random random = planner::Random(setup_.planner.seed).fork(kAuditStream).fork(number);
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
  const std::vector<float> probabilities = pool_.learner().probabilities(pool_.features(item));
  return event::Asked{
      .purpose = api::Purpose::kAudit,
      .subject = event::Item{pool_.catalog().id(item)},
      .rule = "random",
      .detail = event::detail(event::Belief{{probabilities.begin(), probabilities.end()}, pool_.learner().r_hat()})};
}

}  // namespace leadline
