#include "planner/labeling/information.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace leadline::planner {
namespace {

Outcomes nothing_awaited(std::size_t members) {
  return {{1.0F}, std::vector<float>(members, 1 / static_cast<float>(members))};
}

/// Appends what each label of `row` would make of an outcome that has this chance and trust.
void branch(float chance, std::span<const float> trust, const Beliefs& beliefs, std::size_t row, Outcomes& into) {
  constexpr float kNegligible = 1e-9F;
  std::vector<float> joint(beliefs.members);
  for (std::size_t label = 0; label < beliefs.classes; ++label) {
    for (std::size_t member = 0; member < beliefs.members; ++member) {
      joint[member] = trust[member] * beliefs.of(member, label)[row];
    }
    const float likelihood = std::accumulate(joint.begin(), joint.end(), 0.0F);
    if (chance * likelihood < kNegligible) continue;
    into.chances.push_back(chance * likelihood);
    for (const float weight : joint) into.trust.push_back(weight < kNegligible * likelihood ? 0 : weight / likelihood);
  }
}

/// Systematic resampling: at most `count` outcomes, each with its old chance on average.
Outcomes resample(const Outcomes& outcomes, std::size_t count, Random& random) {
  const std::size_t members = outcomes.trust.size() / outcomes.chances.size();
  Outcomes kept;
  double position = random.uniform();
  for (std::size_t outcome = 0; outcome < outcomes.chances.size(); ++outcome) {
    position += outcomes.chances[outcome] * static_cast<double>(count);
    const double draws = std::floor(position);
    if (draws == 0) continue;
    position -= draws;
    kept.chances.push_back(static_cast<float>(draws / static_cast<double>(count)));
    const auto trust = std::span(outcomes.trust).subspan(outcome * members, members);
    kept.trust.insert(kept.trust.end(), trust.begin(), trust.end());
  }
  return kept;
}

/// Information is never negative, but a difference of two rounded entropies can be.
std::vector<float> entropy_drop(std::vector<float> before, const std::vector<float>& after) {
  for (std::size_t row = 0; row < before.size(); ++row) before[row] = std::max(before[row] - after[row], 0.0F);
  return before;
}

}  // namespace

EntropySplit split_entropy(const Beliefs& beliefs) {
  std::vector<float> aleatoric = mean_member_entropy(beliefs);
  return {entropy_drop(expected_entropy(beliefs, nothing_awaited(beliefs.members)), aleatoric), std::move(aleatoric)};
}

std::vector<float> predictive_information(const Beliefs& beliefs, const Beliefs& targets) {
  const Outcomes now = nothing_awaited(beliefs.members);
  Outcomes target_labels;
  for (std::size_t target = 0; target < targets.rows; ++target) {
    branch(1 / static_cast<float>(targets.rows), now.trust, targets, target, target_labels);
  }
  return entropy_drop(expected_entropy(beliefs, now), expected_entropy(beliefs, target_labels));
}

BatchInformation::BatchInformation(std::size_t members, Random random)
    : outcomes_(nothing_awaited(members)), random_(random) {}

void BatchInformation::add(const Beliefs& beliefs, std::size_t row) {
  constexpr std::size_t kMaxOutcomes = 512;
  Outcomes longer;
  for (std::size_t outcome = 0; outcome < outcomes_.chances.size(); ++outcome) {
    const auto trust = std::span(outcomes_.trust).subspan(outcome * beliefs.members, beliefs.members);
    branch(outcomes_.chances[outcome], trust, beliefs, row, longer);
  }
  outcomes_ = longer.chances.size() > kMaxOutcomes ? resample(longer, kMaxOutcomes, random_) : std::move(longer);
}

std::vector<float> BatchInformation::gains(const Beliefs& beliefs) const {
  return entropy_drop(expected_entropy(beliefs, outcomes_), mean_member_entropy(beliefs));
}

}  // namespace leadline::planner
