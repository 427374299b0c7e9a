#include "planner/matching/views.hpp"

#include <algorithm>

namespace leadline::planner {

RowGroups group_rows(std::span<const int> identities) {
  RowGroups groups(identities.empty() ? 0 : std::ranges::max(identities) + 1);
  for (std::size_t row = 0; row < identities.size(); ++row) groups[identities[row]].push_back(row);
  return groups;
}

IdentityViews select_views(const IdentityViews& views, const RowGroups& groups) {
  IdentityViews selected{views.width};
  for (std::size_t identity = 0; identity < groups.size(); ++identity) {
    for (const std::size_t row : groups[identity]) {
      selected.vectors.insert(selected.vectors.end(), views.row(row).begin(), views.row(row).end());
      selected.identities.push_back(static_cast<int>(identity));
    }
  }
  return selected;
}

std::vector<IdentityFold> fold_identities(const IdentityViews& views, Random random) {
  RowGroups groups = group_rows(views.identities);
  random.shuffle(groups);
  const auto alone = std::stable_partition(groups.begin(), groups.end(), [](auto& rows) { return rows.size() > 1; });
  const auto pairable = alone - groups.begin();
  std::vector<IdentityFold> folds(pairable < 6 ? 2 : 3);
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    RowGroups training;
    RowGroups held_out;
    for (std::size_t index = 0; index < groups.size(); ++index) {
      (index % folds.size() == fold ? held_out : training).push_back(groups[index]);
    }
    folds[fold] = {select_views(views, training), select_views(views, held_out)};
  }
  return folds;
}

PairSampler::PairSampler(std::span<const int> identities) : identities_(identities), starts_{0} {
  for (const auto& rows : group_rows(identities)) {
    for (const std::size_t row : rows) {
      if (rows.size() > 1) pairable_.push_back(sorted_.size());
      sorted_.push_back(row);
    }
    starts_.push_back(sorted_.size());
  }
}

PairSampler::Pair PairSampler::same(Random& random) const {
  const std::size_t place = pairable_[random.below(pairable_.size())];
  const std::size_t identity = identities_[sorted_[place]];
  const std::size_t other = starts_[identity] + random.below(starts_[identity + 1] - starts_[identity] - 1);
  return {sorted_[place], sorted_[other + (other >= place)]};
}

PairSampler::Pair PairSampler::different(Random& random) const {
  const std::size_t row = random.below(sorted_.size());
  const std::size_t identity = identities_[row];
  const std::size_t views = starts_[identity + 1] - starts_[identity];
  const std::size_t other = random.below(sorted_.size() - views);
  return {row, sorted_[other < starts_[identity] ? other : other + views]};
}

}  // namespace leadline::planner
