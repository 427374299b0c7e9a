#include "planner/labeling/quality/audits.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "planner/labeling/options.hpp"

namespace leadline::planner {
namespace {

constexpr std::uint64_t kAuditStream = 0xa0d17;

/// Old audits are dropped only while this many remain.
constexpr std::size_t kAuditsWorthKeeping = 30;

/// More than half of the labels could not be left out of a few fits, and more than 4,096 would say little more.
std::size_t most_audits(std::size_t labels) { return std::clamp<std::size_t>(labels / 2, 250, 4096); }

}  // namespace

Auditor::Auditor(std::uint64_t seed, bool shuffled) : random_(Random(seed).fork(kAuditStream)), shuffled_(shuffled) {}

std::size_t Auditor::item_at(std::size_t place, std::size_t items) {
  if (shuffled_) return place;
  if (std::exchange(ordered_items_, items) != items) order_.clear();
  for (std::size_t wanted = 4 * place + 1024; place >= order_.size(); wanted *= 4) {
    const double limit = static_cast<double>(wanted) / static_cast<double>(items);
    std::vector<std::pair<double, std::uint32_t>> keyed;
    for (std::uint32_t item = 0; item < items; ++item) {
      if (const double key = random_.fork(item).uniform(); key < limit) keyed.emplace_back(key, item);
    }
    std::ranges::sort(keyed);
    order_.resize(keyed.size());
    std::ranges::copy(std::views::values(keyed), order_.begin());
  }
  return order_[place];
}

std::vector<std::size_t> Auditor::draw(std::size_t count, std::size_t items,
                                       const std::function<bool(std::size_t)>& available) {
  std::vector<std::size_t> drawn;
  for (std::size_t place = 0; place < items && drawn.size() < count; ++place) {
    if (const std::size_t item = item_at(place, items); available(item)) drawn.push_back(item);
  }
  return drawn;
}

void Auditor::record(std::size_t item, AuditForecast forecast) {
  if (forecast.labels_seen < kFewestLabelsToGuide) forecast.probabilities.clear();
  forecasts_[item] = std::move(forecast);
}

std::vector<Audit> Auditor::sample(std::size_t items, std::size_t labels,
                                   const std::function<ItemState(std::size_t)>& state) {
  std::vector<std::size_t> run;
  for (std::size_t place = 0; place < items; ++place) {
    const std::size_t item = item_at(place, items);
    const ItemState found = state(item);
    if (found == ItemState::kAwaited) break;
    if (found == ItemState::kLabelled) run.push_back(item);
  }

  // An old audit has steered many picks. Only a run of places is uniform, so they go with all that stand among them.
  std::size_t first = 0;
  for (std::size_t place = 0; place + kAuditsWorthKeeping < run.size(); ++place) {
    const auto forecast = forecasts_.find(run[place]);
    if (forecast == forecasts_.end()) continue;
    if (4 * forecast->second.labels_seen >= labels) break;
    first = place + 1;
  }
  first = std::max(first, run.size() - std::min(run.size(), most_audits(labels)));

  std::vector<Audit> audits;
  for (const std::size_t item : run | std::views::drop(first)) {
    const auto forecast = forecasts_.find(item);
    audits.push_back({item, forecast == forecasts_.end() ? std::vector<double>() : forecast->second.probabilities});
  }
  return audits;
}

}  // namespace leadline::planner
