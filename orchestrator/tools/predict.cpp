#include "orchestrator/tools/predict.hpp"

#include <algorithm>

namespace leadline {
namespace {

/// Keeps a call's JSON well within what the service takes.
constexpr std::size_t kValuesInACall = 500'000;

void extend(api::ClassPredictions& all, api::ClassPredictions part) {
  if (all.probabilities.empty()) {
    all = std::move(part);
    return;
  }
  const auto append = [](auto& list, auto& more) { std::ranges::move(more, std::back_inserter(list)); };
  append(all.probabilities, part.probabilities);
  append(all.epistemic, part.epistemic);
  append(all.aleatoric, part.aleatoric);
  append(all.confidence, part.confidence);
  append(all.verdict, part.verdict);
  append(all.reason, part.reason);
  if (all.learnt_confidence && part.learnt_confidence) append(*all.learnt_confidence, *part.learnt_confidence);
  if (!part.conformal) all.conformal.reset();
  if (all.conformal) append(all.conformal->sets, part.conformal->sets);
}

}  // namespace

api::ClassPredictions predict_in_parts(Operations& lab, const std::string& study, planner::Rows rows) {
  api::ClassPredictions all;
  std::size_t part_rows = 1 + kValuesInACall / rows.width;
  for (std::size_t done = 0; done < rows.count; done = all.probabilities.size()) {
    part_rows = std::min(part_rows, rows.count - done);
    std::vector<api::FeatureRow> features;
    for (std::size_t row = done; row < done + part_rows; ++row) {
      features.emplace_back(std::vector<double>(rows[row].begin(), rows[row].end()));
    }
    try {
      extend(all, std::get<api::ClassPredictions>(lab.call(study, api::Predict{.features = std::move(features)})));
    } catch (const Refusal& refusal) {
      // The limit depends on the model, its classes and its labels, so only the lab knows it.
      if (refusal.status != too_large("").status || part_rows == 1) throw;
      part_rows /= 2;
    }
  }
  return all;
}

}  // namespace leadline
