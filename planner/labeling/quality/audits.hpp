#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include "planner/numeric/random.hpp"

namespace leadline::planner {

enum class ItemState {
  kAwaited,  ///< Nobody has answered it, whether or not it is lent.
  kLabelled,
  kPassedOver,  ///< May never get a label: skipped, unreachable, tied, held back, or no part of the pool.
};

/// What the model made of an item when it was drawn for an audit.
struct AuditForecast {
  std::size_t labels_seen = 0;
  std::vector<double> probabilities;
};

struct Audit {
  std::size_t item = 0;
  /// Empty for an item that was labelled before its turn came, or before a model guided the picks.
  std::vector<double> forecast;
};

/// Draws a uniform sample of a whole pool, however much of it the planner has taken.
///
/// The items stand in a seeded random order, and audits work down it. An item that has been labelled anyway is an audit
/// that costs nothing. Items that are added later take random places, so the sample follows the pool as it grows.
class Auditor {
 public:
  /// `shuffled`: the items are themselves uniform draws, so that the order in which they came will do.
  Auditor(std::uint64_t seed, bool shuffled);

  /// The first `count` in the order that are `available`, in a pool of so many `items`.
  std::vector<std::size_t> draw(std::size_t count, std::size_t items,
                                const std::function<bool(std::size_t)>& available);

  /// Needless where no model guides the picks.
  void record(std::size_t item, AuditForecast forecast);

  /// The labelled items that stand before the first awaited one, less those too old to speak for a model of `labels`.
  std::vector<Audit> sample(std::size_t items, std::size_t labels, const std::function<ItemState(std::size_t)>& state);

 private:
  /// The item at a place in the order, of which only as much is sorted as has been needed.
  std::size_t item_at(std::size_t place, std::size_t items);

  Random random_;
  bool shuffled_;
  std::vector<std::uint32_t> order_;
  std::size_t ordered_items_ = 0;  ///< The size of the pool that `order_` is of.
  std::unordered_map<std::size_t, AuditForecast> forecasts_;
};

}  // namespace leadline::planner
