#include "planner/labeling/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "planner/labeling/trainer.hpp"
#include "planner/labeling/verdict.hpp"

namespace leadline::planner {
namespace {

void check_saved(const SavedClassifier& saved) {
  check_labeling_options(saved.options);
  const auto require = [](bool holds, const std::string& fault) {
    if (!holds) throw std::invalid_argument("The saved model is damaged: " + fault + "; export it again.");
  };
  const std::size_t width = saved.centres.size();
  require(width > 0 && saved.gains.size() == width, "it lacks a centre and a gain for each feature");
  require(saved.rows.size() == width * saved.labels.size(), "it lacks a row for each label");
  const auto is_class = [&](int label) {
    return label >= 0 && static_cast<std::size_t>(label) < saved.options.classes;
  };
  require(std::ranges::all_of(saved.labels, is_class), "a label is not one of its classes");
  require(std::ranges::all_of(saved.rows, [](float value) { return std::abs(value) < 100; }),
          "a row is not standardised");
}

}  // namespace

struct Predictor::State {
  explicit State(SavedClassifier model_file)
      : saved(std::move(model_file)), trainer(saved.options), model(trainer.catch_up(examples())) {}

  [[nodiscard]] Examples examples() const {
    return {Rows::of(saved.rows, saved.centres.size()), saved.labels, saved.options.classes};
  }

  SavedClassifier saved;
  Trainer trainer;
  const Classifier& model;
};

Predictor::Predictor(SavedClassifier saved) {
  check_saved(saved);
  state_ = std::make_unique<State>(std::move(saved));
}

Predictor::Predictor(Predictor&&) noexcept = default;
Predictor& Predictor::operator=(Predictor&&) noexcept = default;
Predictor::~Predictor() = default;

Predictions Predictor::predict(std::span<const float> rows) const {
  const SavedClassifier& saved = state_->saved;
  return predict_rows(state_->model, state_->examples(), {saved.centres, saved.gains},
                      {saved.distance_limit, saved.information_limit}, rows);
}

}  // namespace leadline::planner
