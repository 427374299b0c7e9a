#include "planner/labeling/trainer.hpp"

#include <algorithm>
#include <utility>

#include "planner/labeling/models.hpp"

namespace leadline::planner {
namespace {

/// Each member is sure of a different class, so all of the entropy is epistemic.
class Untrained final : public Classifier {
 public:
  explicit Untrained(std::size_t classes) : classes_(classes) {}

  void fit(const Examples& /*examples*/, Random /*random*/) override {}
  void update(const Examples& /*examples*/, Random /*random*/) override {}

  [[nodiscard]] Beliefs believe(Rows rows) const override {
    Beliefs beliefs(classes_, classes_, rows.count);
    for (std::size_t member = 0; member < classes_; ++member) std::fill_n(beliefs.of(member, member), rows.count, 1.0F);
    return beliefs;
  }

 private:
  std::size_t classes_;
};

Examples first_examples(const Examples& examples, std::size_t count) {
  return {examples.rows.slice(0, count), examples.labels.first(count), examples.classes};
}

}  // namespace

std::size_t last_full_fit(std::size_t labels) {
  std::size_t last = 0;
  for (std::size_t next = 1; next <= labels; next += 1 + next / 10) last = next;
  return last;
}

Trainer::Trainer(const LabelingOptions& options)
    : model_(classifier_kind(options.model).make()),
      untrained_(std::make_unique<Untrained>(options.classes)),
      random_(Random(options.seed).fork(0)) {}

const Classifier& Trainer::catch_up(const Examples& examples) {
  const std::size_t count = examples.labels.size();
  if (count == 0) return *untrained_;
  std::size_t learnt = std::exchange(learnt_, 0);  // Should learning throw, the next call starts afresh.
  if (const std::size_t full = last_full_fit(count); learnt < full) {
    model_->fit(first_examples(examples, full), random_.fork(full));
    learnt = full;
  }
  while (++learnt <= count) model_->update(first_examples(examples, learnt), random_.fork(learnt));
  learnt_ = count;
  return *model_;
}

void Trainer::forget(std::size_t first) {
  if (first < learnt_) learnt_ = 0;
}

}  // namespace leadline::planner
