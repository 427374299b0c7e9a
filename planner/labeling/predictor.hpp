#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planner/labeling/options.hpp"

namespace leadline::planner {

/// Why a prediction may or may not be acted on.
enum class Grounds { kClear, kTossUp, kFarFromLabels, kMembersDisagree, kTooFewLabels };

/// "act", "risky" or "ask".
std::string_view verdict_name(Grounds grounds);
/// One sentence for a person.
std::string_view verdict_reason(Grounds grounds);

/// One entry for each row, except where noted.
struct Predictions {
  std::vector<float> probabilities;      ///< Row-major, rows x classes.
  std::vector<float> epistemic;          ///< Mutual information of the label and the member, in nats.
  std::vector<float> aleatoric;          ///< The members' mean entropy, in nats.
  std::vector<float> confidence;         ///< The largest probability.
  std::vector<float> learnt_confidence;  ///< Empty unless the model learns one.
  std::vector<Grounds> grounds;
};

/// A model apart from its pool. Every number is finite, and must be stored so that it reads back exactly.
struct SavedClassifier {
  LabelingOptions options;
  std::vector<float> centres;  ///< For each feature. A standardised value is (raw - centre) * gain.
  std::vector<float> gains;    ///< Zero for a feature that is constant over the pool.
  std::vector<float> rows;     ///< The labelled rows, standardised, row-major, oldest first.
  std::vector<int> labels;
  float distance_limit = 0;     ///< To the nearest labelled row, beyond which the verdict is `ask`.
  float information_limit = 0;  ///< Likewise for the epistemic part.
  /// The fitted model, as bytes that every later release reads. If empty, it is fitted again from the rows.
  std::string fit;
};

/// Predicts without the lab file or the pool.
class Predictor {
 public:
  /// Throws std::invalid_argument if `saved` is damaged.
  explicit Predictor(SavedClassifier saved);
  Predictor(Predictor&&) noexcept;
  Predictor& operator=(Predictor&&) noexcept;
  ~Predictor();

  /// For rows of raw features, row-major, with NaN for a missing value.
  [[nodiscard]] Predictions predict(std::span<const float> rows) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace leadline::planner
