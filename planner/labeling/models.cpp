#include "planner/labeling/models.hpp"

#include <array>

#include "planner/labeling/blend.hpp"
#include "planner/labeling/forest/forest.hpp"
#include "planner/labeling/gp/gaussian_process.hpp"
#include "planner/labeling/named.hpp"
#include "planner/labeling/networks/networks.hpp"
#include "planner/labeling/options.hpp"

namespace leadline::planner {
namespace {

constexpr std::array kClassifierKinds{
    ClassifierKind{"auto", [] { return make_blend(make_forest(), make_gaussian_process()); }},
    ClassifierKind{"gp", [] { return make_blend(make_gaussian_process()); }},
    ClassifierKind{"forest", [] { return make_blend(make_forest()); }},
    ClassifierKind{"ensemble", make_ensemble_classifier, true},
    ClassifierKind{"bagging", make_bagging_classifier, true},
    ClassifierKind{"dropout", make_dropout_classifier, true},
    ClassifierKind{"variational", make_variational_classifier, true},
    ClassifierKind{"mcmc", make_mcmc_classifier, true},
    ClassifierKind{"confidence", make_confidence_classifier, true, false},
};

}  // namespace

const ClassifierKind& classifier_kind(std::string_view name) { return find_named(kClassifierKinds, name, "model"); }

std::vector<std::string_view> labeling_model_names() { return names_in(kClassifierKinds); }

}  // namespace leadline::planner
