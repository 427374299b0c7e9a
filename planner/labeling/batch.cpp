#include "planner/labeling/batch.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <numeric>
#include <optional>

#include "planner/labeling/beliefs.hpp"
#include "planner/labeling/distance.hpp"
#include "planner/labeling/information.hpp"

namespace leadline::planner {
namespace {

/// A few dozen members are told apart by about this many labels, after which BatchBALD would score every item zero.
constexpr std::size_t kJointWindow = 10;

std::size_t classes_seen(const Examples& examples) {
  std::bitset<kMaxClasses> seen;
  for (const int label : examples.labels) seen.set(label);
  return seen.count();
}

/// What is left of an item's score once the cost of moving to its group is paid.
double after_travel(const PickRequest& request, std::optional<std::uint32_t> from, std::uint32_t to) {
  return from && *from != to ? 1 / (1 + request.group_change_cost) : 1;
}

struct Shortlist {
  std::vector<std::size_t> items;
  std::vector<float> rows;
  std::vector<float> scores;
  Beliefs beliefs;
};

std::vector<std::size_t> draw_candidates(const PickRequest& request, std::size_t count, const ItemPool& pool,
                                         Random random) {
  if (!request.group || request.group_change_cost <= 0) return pool.sample(count, request.available, random);
  // A sample of a large pool could miss the asker's own group.
  const auto from = [&](bool own) {
    const auto wanted = [&](std::size_t item) {
      return (pool.group(item) == *request.group) == own && request.available(item);
    };
    return pool.sample(count, wanted, random);
  };
  std::vector<std::size_t> items = from(true);
  const std::vector<std::size_t> others = from(false);
  items.insert(items.end(), others.begin(), others.end());
  return items;
}

/// The best few of a sample of the available items, by the rule or, without a model, by lot.
Shortlist make_shortlist(const PickRequest& request, const LabelingRule& rule, const Classifier* model,
                         std::size_t classes, ItemPool& pool, Random random) {
  const std::size_t count = std::min(request.count, pool.raw().count);
  const std::size_t length = 256 + 4 * count;
  const std::size_t scored = std::max(length, std::min<std::size_t>(2048, 65536 / classes));
  const std::vector<std::size_t> items = draw_candidates(request, model ? scored : length, pool, random.fork(0));
  if (items.empty()) return {};

  Beliefs beliefs;
  std::vector<float> scores(items.size());
  if (model) {
    beliefs = believe_all(*model, Rows::of(pool.standardised(items), pool.raw().width));
    scores = rule.score(beliefs);
  } else {
    for (float& score : scores) score = static_cast<float>(1 - random.uniform());
  }

  std::vector<std::pair<double, std::size_t>> ranking(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    ranking[i] = {-scores[i] * after_travel(request, request.group, pool.group(items[i])), i};
  }
  const auto kept = static_cast<std::ptrdiff_t>(std::min(length, items.size()));
  std::ranges::partial_sort(ranking, ranking.begin() + kept);
  Shortlist shortlist;
  std::vector<std::size_t> places;
  for (const auto& [rank, place] : std::span(ranking).first(kept)) {
    places.push_back(place);
    shortlist.items.push_back(items[place]);
    shortlist.scores.push_back(scores[place]);
  }
  shortlist.rows = pool.standardised(shortlist.items);
  if (model && rule.joint) shortlist.beliefs = select_rows(beliefs, places);
  return shortlist;
}

/// How far each row of a shortlist is from the labelled items, and from those whose labels are awaited.
class Spacing {
 public:
  Spacing(Rows rows, Rows labelled, Rows lent)
      : rows_(rows), labelled_(nearest_squared(rows, labelled)), awaited_(nearest_squared(rows, lent)) {}

  void await(std::size_t row) {
    const std::vector<float> squares = nearest_squared(rows_, rows_.slice(row, 1));
    for (std::size_t i = 0; i < squares.size(); ++i) awaited_[i] = std::min(awaited_[i], squares[i]);
  }

  /// The share of a row's score that survives the awaited labels: all of it, unless one of those is nearer than any
  /// label yet, and none for a copy of one.
  [[nodiscard]] double freshness(std::size_t row) const {
    const double scale = 1 * labelled_[row];
    if (awaited_[row] > scale) return 1;
    return awaited_[row] == 0 ? 0 : std::pow(awaited_[row] / scale, 0.5F);
  }

  /// The distance to the nearest item that is labelled or awaited, or 1 if there is none.
  [[nodiscard]] double isolation(std::size_t row) const {
    const float square = std::min(labelled_[row], awaited_[row]);
    return std::isfinite(square) ? std::sqrt(square) : 1;
  }

 private:
  Rows rows_;
  std::vector<float> labelled_;
  std::vector<float> awaited_;
};

/// Scores a shortlist by BatchBALD, given the latest awaited items.
class JointScores {
 public:
  JointScores(const Classifier& model, Rows lent, const Beliefs& shortlist, Random random)
      : shortlist_(shortlist), random_(random), batch_(shortlist.members, random), size_(lent.count % kJointWindow) {
    const Beliefs beliefs = believe_all(model, lent.slice(lent.count - size_, size_));
    for (std::size_t row = 0; row < size_; ++row) batch_.add(beliefs, row);
  }

  void await(std::size_t row) {
    batch_.add(shortlist_, row);
    if (++size_ % kJointWindow == 0) batch_ = BatchInformation(shortlist_.members, random_.fork(size_));
  }

  [[nodiscard]] std::vector<float> scores() const { return batch_.gains(shortlist_); }

 private:
  const Beliefs& shortlist_;
  Random random_;
  BatchInformation batch_;
  std::size_t size_;
};

}  // namespace

bool can_guide_picks(const Examples& examples) { return examples.labels.size() >= 10 && classes_seen(examples) > 1; }

std::vector<ItemPick> pick_batch(const PickRequest& request, const LabelingRule& rule, const Classifier* model,
                                 const Examples& examples, ItemPool& pool, Random random) {
  Shortlist list = make_shortlist(request, rule, model, examples.classes, pool, random.fork(0));
  const std::size_t width = examples.rows.width;
  const std::vector<float> lent = pool.standardised(request.lent);
  Spacing spacing(Rows::of(list.rows, width), examples.rows, Rows::of(lent, width));
  std::optional<JointScores> joint;
  if (list.beliefs.rows > 0) joint.emplace(*model, Rows::of(lent, width), list.beliefs, random.fork(1));

  std::vector<ItemPick> picks;
  std::vector<bool> taken(list.items.size());
  std::optional<std::uint32_t> group = request.group;
  while (picks.size() < std::min(request.count, list.items.size())) {
    if (joint) list.scores = joint->scores();
    std::size_t best = 0;
    double best_score = -1;
    for (std::size_t row = 0; row < list.items.size(); ++row) {
      if (taken[row]) continue;
      double score = list.scores[row] * after_travel(request, group, pool.group(list.items[row]));
      if (rule.score) score *= model ? spacing.freshness(row) : std::pow(spacing.isolation(row), 0.1F);
      if (score > best_score) std::tie(best, best_score) = std::pair(row, score);
    }
    picks.push_back({list.items[best], best_score});
    taken[best] = true;
    group = pool.group(list.items[best]);
    spacing.await(best);
    if (joint) joint->await(best);
  }
  return picks;
}

}  // namespace leadline::planner
