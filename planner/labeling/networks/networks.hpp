#pragma once

#include <memory>

#include "planner/labeling/classifier.hpp"

namespace leadline::planner {

std::unique_ptr<Classifier> make_ensemble_classifier();
std::unique_ptr<Classifier> make_bagging_classifier();
std::unique_ptr<Classifier> make_dropout_classifier();
std::unique_ptr<Classifier> make_variational_classifier();
std::unique_ptr<Classifier> make_mcmc_classifier();
/// One network with a learnt confidence. With a single member, it has no epistemic part.
std::unique_ptr<Classifier> make_confidence_classifier();

}  // namespace leadline::planner
