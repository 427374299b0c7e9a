#pragma once

#include <vector>

#include "planner/labeling/classifier.hpp"
#include "planner/labeling/item_pool.hpp"
#include "planner/labeling/learner.hpp"
#include "planner/labeling/rules.hpp"

namespace leadline::planner {

/// Picks greedily from a seeded sample of the available items. Without a model, picks only explore.
std::vector<ItemPick> pick_batch(const PickRequest& request, const LabelingRule& rule, const Classifier* model,
                                 const Examples& examples, ItemPool& pool, Random random);

/// Whether `examples` are enough for a model to guide the picks.
bool can_guide_picks(const Examples& examples);

}  // namespace leadline::planner
