#pragma once

#include <vector>

#include "planner/labeling/classifier.hpp"
#include "planner/labeling/item_pool.hpp"
#include "planner/labeling/learner.hpp"
#include "planner/labeling/rules.hpp"

namespace leadline::planner {

/// Picks greedily from a seeded sample of the available items. Without a model, picks are drawn by lot, leaning toward
/// items far from the rest unless the rule is `random`.
std::vector<ItemPick> pick_batch(const PickRequest& request, const LabelingRule& rule, const Classifier* model,
                                 const Examples& examples, ItemPool& pool, Random random);

}  // namespace leadline::planner
