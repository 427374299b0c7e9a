#pragma once

#include <cstddef>
#include <memory>

#include "planner/labeling/classifier.hpp"
#include "planner/labeling/options.hpp"

namespace leadline::planner {

/// The largest number of labels, up to `labels`, at which a model is fitted in full. Each is a tenth above the last.
std::size_t last_full_fit(std::size_t labels);

/// Keeps a model in the one state that its examples define: fitted at `last_full_fit`, and updated with each since.
class Trainer {
 public:
  explicit Trainer(const LabelingOptions& options);

  /// The model of `examples`, which begin with those of the last call unless `forget` came between. With none, it
  /// holds every class equally likely.
  const Classifier& catch_up(const Examples& examples);

  /// Says that the examples from number `first` on have changed.
  void forget(std::size_t first);

 private:
  std::unique_ptr<Classifier> model_;
  std::unique_ptr<Classifier> untrained_;
  Random random_;
  std::size_t learnt_ = 0;
};

}  // namespace leadline::planner
