#pragma once

#include <memory>
#include <span>

#include "planner/calibration/model.hpp"

// A heteroscedastic network under each way of being unsure of its weights. None of them uses siblings.
namespace leadline::planner {

std::unique_ptr<ErrorModel> make_ensemble_model(const CalibrationOptions& options, std::span<const Sibling> siblings);
std::unique_ptr<ErrorModel> make_bagging_model(const CalibrationOptions& options, std::span<const Sibling> siblings);
std::unique_ptr<ErrorModel> make_dropout_model(const CalibrationOptions& options, std::span<const Sibling> siblings);
std::unique_ptr<ErrorModel> make_variational_model(const CalibrationOptions& options,
                                                   std::span<const Sibling> siblings);
std::unique_ptr<ErrorModel> make_mcmc_model(const CalibrationOptions& options, std::span<const Sibling> siblings);

}  // namespace leadline::planner
