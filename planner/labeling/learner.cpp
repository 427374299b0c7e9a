#include "planner/labeling/learner.hpp"

#include <algorithm>
#include <bitset>
#include <stdexcept>

#include <fmt/format.h>

#include "planner/labeling/batch.hpp"
#include "planner/labeling/item_pool.hpp"
#include "planner/labeling/trainer.hpp"
#include "planner/labeling/verdict.hpp"

namespace leadline::planner {

namespace {

/// How many of the next `count` picks should explore instead of following the model, when `asked` have gone before.
std::size_t explorations(const Examples& examples, std::size_t asked, std::size_t count) {
  constexpr std::size_t kFewestLabelsToGuide = 10;
  constexpr std::size_t kLongestSearch = 1000;
  std::bitset<kMaxClasses> seen;
  for (const int label : examples.labels) seen.set(label);
  if (examples.labels.size() < kFewestLabelsToGuide || seen.count() < 2) return count;
  // No model points to a class that it has never seen, so every fourth pick searches for it.
  return seen.count() < examples.classes && asked < kLongestSearch ? (asked + count) / 4 - asked / 4 : 0;
}

}  // namespace

struct Learner::State {
  State(const LabelingOptions& chosen, std::size_t width) : options(chosen), pool(width), trainer(chosen) {}

  void check(ItemLabel label) const {
    if (label.item >= pool.size() || label.label < 0 || static_cast<std::size_t>(label.label) >= options.classes) {
      throw std::invalid_argument(
          fmt::format("There is no item {} or no class {}: the study has {} items and {} classes.", label.item,
                      label.label, pool.size(), options.classes));
    }
  }

  /// Drops all that was derived from the labels from number `first` on.
  void forget(std::size_t first) {
    rows.resize(std::min(rows.size(), first * pool.width()));
    trainer.forget(first);
    limits.reset();
  }

  Examples examples() {
    if (scaled_by != pool.scaling()) {
      scaled_by = pool.scaling();
      forget(0);
    }
    for (std::size_t next = rows.size() / pool.width(); next < items.size(); ++next) {
      scaled_by.append(pool.raw(items[next]), rows);
    }
    return {Rows::of(rows, pool.width()), labels, options.classes};
  }

  const Classifier& model() { return trainer.catch_up(examples()); }

  AskLimits ask_limits() {
    if (limits) return *limits;
    const auto items_sampled = pool.sample(1024, [](std::size_t) { return true; }, Random(options.seed).fork(1));
    const std::vector<float> ordinary = pool.standardised(items_sampled);
    limits = find_ask_limits(model(), examples(), Rows::of(ordinary, pool.width()));
    return *limits;
  }

  LabelingOptions options;
  ItemPool pool;
  std::vector<std::size_t> items;  ///< The item of each label.
  std::vector<int> labels;
  std::vector<float> rows;  ///< Standardised, for as many of `items` as have been needed.
  Scaling scaled_by;
  Trainer trainer;
  std::optional<AskLimits> limits;
};

Learner::Learner(const LabelingOptions& options, std::size_t features) {
  check_labeling_options(options);
  if (features == 0) throw std::invalid_argument("The items have no features; give them at least one numeric column.");
  state_ = std::make_unique<State>(options, features);
}

Learner::Learner(Learner&&) noexcept = default;
Learner& Learner::operator=(Learner&&) noexcept = default;
Learner::~Learner() = default;

void Learner::add_items(std::vector<float> features, std::span<const std::uint32_t> groups) {
  state_->pool.add(std::move(features), groups);
  state_->limits.reset();
}

std::size_t Learner::items() const { return state_->pool.size(); }

std::span<const float> Learner::features(std::size_t item) const { return state_->pool.raw(item); }

void Learner::add_label(ItemLabel label) {
  state_->check(label);
  state_->forget(state_->items.size());
  state_->items.push_back(label.item);
  state_->labels.push_back(label.label);
}

void Learner::remove_label(std::size_t item) {
  State& state = *state_;
  const auto place = std::ranges::find(state.items, item) - state.items.begin();
  if (place == std::ssize(state.items)) return;
  state.forget(place);
  state.items.erase(state.items.begin() + place);
  state.labels.erase(state.labels.begin() + place);
}

std::size_t Learner::add_stray(std::span<const float> features) { return state_->pool.add_stray(features); }

void Learner::replace_item(std::size_t item, std::span<const float> features) {
  state_->pool.replace(item, features);
  state_->forget(std::ranges::find(state_->items, item) - state_->items.begin());
}

std::optional<std::string> Learner::checkpoint() { return std::nullopt; }

void Learner::restore(std::string_view /*checkpoint*/) {}

std::size_t Learner::max_rows_at_once() const { return 400'000 / state_->options.classes; }

std::size_t Learner::max_picks_at_once() const { return 1000; }

std::vector<ItemPick> Learner::pick(const PickRequest& request) {
  State& state = *state_;
  const LabelingRule& rule = labeling_rule(state.options.rule);
  const Examples examples = state.examples();
  const Random random = Random(state.options.seed).fork(2).fork(state.labels.size()).fork(request.lent.size());
  PickRequest part = request;
  const std::size_t count = std::min(request.count, items());
  part.count = rule.score ? count - explorations(examples, state.labels.size() + request.lent.size(), count) : 0;
  std::vector<ItemPick> picks;
  if (part.count > 0) picks = pick_batch(part, rule, &state.model(), examples, state.pool, random.fork(0));
  if (picks.size() == count) return picks;

  part.count = count - picks.size();
  part.available = [&](std::size_t item) {
    return request.available(item) && std::ranges::count(picks, item, &ItemPick::item) == 0;
  };
  for (const ItemPick& pick : picks) part.lent.push_back(pick.item);
  std::ranges::copy(pick_batch(part, rule, nullptr, examples, state.pool, random.fork(1)), std::back_inserter(picks));
  return picks;
}

Predictions Learner::predict(std::span<const float> rows) {
  return predict_rows(state_->model(), state_->examples(), state_->pool.scaling(), state_->ask_limits(), rows);
}

std::optional<double> Learner::r_hat() { return state_->model().r_hat(); }

std::vector<float> Learner::probabilities(std::span<const float> rows) {
  return predict_probabilities(state_->model(), state_->pool.scaling(), rows);
}

SavedClassifier Learner::save() {
  const AskLimits limits = state_->ask_limits();
  const Scaling& scaling = state_->pool.scaling();
  const std::span<const float> rows = state_->examples().rows.values();
  return {state_->options, scaling.centres, scaling.gains,     {rows.begin(), rows.end()},
          state_->labels,  limits.distance, limits.information};
}

}  // namespace leadline::planner
