#pragma once

#include <cstddef>
#include <vector>

#include "planner/labeling/rows.hpp"
#include "planner/numeric/random.hpp"

namespace leadline::planner {

/// The two parts of each row's predictive entropy, in nats. The epistemic part is BALD's score.
struct EntropySplit {
  std::vector<float> epistemic;
  std::vector<float> aleatoric;
};

EntropySplit split_entropy(const Beliefs& beliefs);

/// EPIG: the mutual information of each row's label and a target's label, averaged over the targets.
std::vector<float> predictive_information(const Beliefs& beliefs, const Beliefs& targets);

/// The ways in which some awaited labels may turn out.
struct Outcomes {
  std::vector<float> chances;  ///< Sum to one.
  std::vector<float> trust;    ///< [outcome][member]: each member's posterior weight, should that outcome come.
};

/// BatchBALD: what one more label tells about the members, beyond what a batch of awaited labels will.
class BatchInformation {
 public:
  /// Exact while the batch has at most 512 outcomes. Beyond that they are sampled with `random`.
  BatchInformation(std::size_t members, Random random);

  void add(const Beliefs& beliefs, std::size_t row);

  /// In nats. With an empty batch, this is BALD.
  [[nodiscard]] std::vector<float> gains(const Beliefs& beliefs) const;

 private:
  Outcomes outcomes_;
  Random random_;
};

/// The entropy of each row's label once the outcome is known, averaged over the outcomes.
std::vector<float> expected_entropy(const Beliefs& beliefs, const Outcomes& outcomes);

/// The entropy of each row's label, averaged over the members.
std::vector<float> mean_member_entropy(const Beliefs& beliefs);

}  // namespace leadline::planner
