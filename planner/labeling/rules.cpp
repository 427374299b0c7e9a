#include "planner/labeling/rules.hpp"

#include <algorithm>
#include <array>

#include "planner/labeling/beliefs.hpp"
#include "planner/labeling/information.hpp"
#include "planner/labeling/named.hpp"
#include "planner/labeling/options.hpp"

namespace leadline::planner {
namespace {

std::vector<float> bald_scores(const Beliefs& beliefs) { return split_entropy(beliefs).epistemic; }

std::vector<float> entropy_scores(const Beliefs& beliefs) { return mean_member_entropy(consensus(beliefs)); }

/// One less the gap between the two likeliest classes.
std::vector<float> margin_scores(const Beliefs& beliefs) {
  const Beliefs mean = consensus(beliefs);
  std::vector<float> scores(mean.rows);
  for (std::size_t row = 0; row < mean.rows; ++row) {
    float first = 0;
    float second = 0;
    for (std::size_t label = 0; label < mean.classes; ++label) {
      second = std::max(second, std::min(first, mean.of(0, label)[row]));
      first = std::max(first, mean.of(0, label)[row]);
    }
    scores[row] = std::max(1 - (first - second), 0.0F);
  }
  return scores;
}

std::vector<float> epig_scores(const Beliefs& beliefs) {
  // The cost is the product of the targets and the square of the classes.
  const std::size_t affordable = std::clamp<std::size_t>(4096 / (beliefs.classes * beliefs.classes), 16, 256);
  std::vector<std::size_t> targets(std::min(beliefs.rows, affordable));
  for (std::size_t target = 0; target < targets.size(); ++target)
    targets[target] = target * beliefs.rows / targets.size();
  return predictive_information(beliefs, select_rows(beliefs, targets));
}

constexpr std::array kLabelingRules{
    LabelingRule{.name = "auto", .score = margin_scores, .hedged = true},
    LabelingRule{.name = "bald", .score = bald_scores, .needs_members = true},
    LabelingRule{.name = "batchbald", .score = bald_scores, .needs_members = true, .joint = true},
    LabelingRule{.name = "epig", .score = epig_scores, .needs_members = true},
    LabelingRule{.name = "margin", .score = margin_scores},
    LabelingRule{.name = "entropy", .score = entropy_scores},
    LabelingRule{.name = "random"},
};

}  // namespace

const LabelingRule& labeling_rule(std::string_view name) { return find_named(kLabelingRules, name, "rule"); }

std::vector<std::string_view> labeling_rule_names() { return names_in(kLabelingRules); }

}  // namespace leadline::planner
