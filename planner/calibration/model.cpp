#include "planner/calibration/model.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "planner/calibration/auto/auto_model.hpp"
#include "planner/calibration/bumps.hpp"
#include "planner/calibration/networks/networks.hpp"

namespace leadline::planner {
namespace {

struct NamedErrorModel {
  std::string_view name;
  std::unique_ptr<ErrorModel> (*make)(const CalibrationOptions&, std::span<const Sibling>);
};

constexpr std::array kErrorModels{
    NamedErrorModel{"auto", make_auto_model},         NamedErrorModel{"bumps", make_bumps_model},
    NamedErrorModel{"ensemble", make_ensemble_model}, NamedErrorModel{"bagging", make_bagging_model},
    NamedErrorModel{"dropout", make_dropout_model},   NamedErrorModel{"variational", make_variational_model},
    NamedErrorModel{"mcmc", make_mcmc_model},
};

}  // namespace

const CandidateVariances& ErrorModel::variances(std::span<const double> candidates_mm) {
  variances_ = {};
  for (const ErrorEstimate& estimate : predict(candidates_mm)) {
    variances_.epistemic.push_back(estimate.epistemic_mm * estimate.epistemic_mm);
    variances_.aleatoric.push_back(estimate.aleatoric_mm * estimate.aleatoric_mm);
  }
  return variances_;
}

bool ErrorModel::suspect(std::size_t /*index*/, const Placement& placement) const {
  const ErrorEstimate estimate = predict({&placement.true_mm, 1})[0];
  return std::abs(placement.error_mm() - estimate.error_mm) > kGrossDeviations * estimate.aleatoric_mm;
}

std::vector<std::string_view> error_model_names() {
  std::vector<std::string_view> names;
  names.reserve(kErrorModels.size());
  for (const NamedErrorModel& model : kErrorModels) names.push_back(model.name);
  return names;
}

std::unique_ptr<ErrorModel> make_error_model(const CalibrationOptions& options, std::span<const Sibling> siblings) {
  return std::ranges::find(kErrorModels, options.model, &NamedErrorModel::name)->make(options, siblings);
}

}  // namespace leadline::planner
