#include "planner/labeling/networks/networks.hpp"

#include <algorithm>

#include "planner/labeling/beliefs.hpp"
#include "planner/network/arrays.hpp"
#include "planner/network/losses.hpp"
#include "planner/network/posterior.hpp"
#include "planner/numeric/archive.hpp"
#include "planner/numeric/elementwise.hpp"

namespace leadline::planner {
namespace {

/// How one method sets up its network. Exported models rely on `hidden` and `members`.
struct NetworkRecipe {
  PosteriorMaker make;
  std::vector<std::size_t> hidden;
  std::size_t members;
  /// Widens the last layer's prior. A true posterior feels all of the prior, whose usual logits are too timid.
  float logit_gain = 1;
  Descent descent{.steps = 400, .rate = 0.01F, .last_rate = 0};  ///< With one more step for every two labels.
};

void believe_two_classes(std::span<float> logits, std::size_t member, Beliefs& beliefs) {
  as_array(logits) = (-as_array(logits)).min(30.0F);
  exp_in_place(logits);
  auto second = as_array(std::span(beliefs.of(member, 1), beliefs.rows));
  second = 1 / (1 + as_array(logits));
  as_array(std::span(beliefs.of(member, 0), beliefs.rows)) = 1 - second;
}

/// Each row of `outputs` starts with its logits.
void copy_logits(std::span<const float> outputs, std::size_t member, Beliefs& logits) {
  for (std::size_t label = 0; label < logits.classes && logits.rows > 0; ++label) {
    const std::size_t width = outputs.size() / logits.rows;
    float* to = logits.of(member, label);
    for (std::size_t row = 0; row < logits.rows; ++row) to[row] = outputs[row * width + label];
  }
}

class NetworkClassifier : public Classifier {
 public:
  explicit NetworkClassifier(NetworkRecipe recipe) : recipe_(std::move(recipe)) {}

  void fit(const Examples& examples, Random random) override {
    make_posterior({examples.rows.width, examples.classes, examples.rows.count});
    posterior_->fit(data(examples), random);
  }

  void save(ArchiveWriter& archive) const override { posterior_->save(archive); }

  void load(ArchiveReader& archive, const FitShape& shape) override {
    make_posterior(shape);
    posterior_->load(archive, shape.examples);
  }

  void update(const Examples& examples, Random random) override { posterior_->update(data(examples), random); }

  [[nodiscard]] Beliefs believe(Rows rows) const override {
    Beliefs beliefs(posterior_->members().size(), classes_, rows.count);
    for (std::size_t member = 0; member < beliefs.members; ++member) {
      if (outputs() == 1) {
        believe_two_classes(forward(member, rows), member, beliefs);
      } else {
        copy_logits(forward(member, rows), member, beliefs);
      }
    }
    if (outputs() > 1) softmax(beliefs);
    return beliefs;
  }

  [[nodiscard]] std::optional<double> r_hat() const override { return posterior_->r_hat(); }

 protected:
  [[nodiscard]] virtual std::size_t outputs() const { return classes_ == 2 ? 1 : classes_; }
  virtual Loss loss(std::span<const int> labels) { return cross_entropy(labels); }

  /// Valid until this thread's next call.
  [[nodiscard]] std::span<float> forward(std::size_t member, Rows rows) const {
    thread_local Pass pass;
    return pass.forward(posterior_->mlp(), posterior_->members()[member], {rows.data, rows.count, rows.width});
  }

  std::size_t classes_ = 2;

 private:
  void make_posterior(const FitShape& shape) {
    classes_ = shape.classes;
    std::vector<std::size_t> widths{shape.features};
    widths.insert(widths.end(), recipe_.hidden.begin(), recipe_.hidden.end());
    widths.push_back(outputs());
    PosteriorOptions options{.mlp = Mlp(widths),
                             .members = recipe_.members,
                             .descent = recipe_.descent,
                             .prior_share = 0.15F,
                             .dropout = 0.2F,
                             .transitions = 60};
    options.descent.steps += shape.examples / 2;
    as_array(std::span(options.prior_sd).subspan(options.mlp.layers().back().first)) *= recipe_.logit_gain;
    posterior_ = recipe_.make(std::move(options));
  }

  TrainingData data(const Examples& examples) {
    return {{examples.rows.data, examples.rows.count, examples.rows.width}, loss(examples.labels)};
  }

  NetworkRecipe recipe_;
  std::unique_ptr<Posterior> posterior_;
};

/// Its last output is the logit of its confidence.
class ConfidenceClassifier : public NetworkClassifier {
 public:
  using NetworkClassifier::NetworkClassifier;

  void fit(const Examples& examples, Random random) override {
    price_ = {};
    NetworkClassifier::fit(examples, random);
  }

  void save(ArchiveWriter& archive) const override {
    NetworkClassifier::save(archive);
    if (archive.learning_on) archive(price_.lambda);
  }

  void load(ArchiveReader& archive, const FitShape& shape) override {
    NetworkClassifier::load(archive, shape);
    if (archive.learning_on) archive(price_.lambda);
  }

  [[nodiscard]] std::vector<float> learnt_confidence(Rows rows) const override {
    const std::span<const float> logits = forward(0, rows);
    std::vector<float> confidence(rows.count);
    for (std::size_t row = 0; row < rows.count; ++row) {
      confidence[row] = static_cast<float>(logistic(logits[row * outputs() + classes_]));
    }
    return confidence;
  }

 private:
  [[nodiscard]] std::size_t outputs() const override { return classes_ + 1; }
  Loss loss(std::span<const int> labels) override { return planner::learnt_confidence(labels, price_); }

  HintPrice price_;
};

}  // namespace

std::unique_ptr<Classifier> make_ensemble_classifier() {
  return std::make_unique<NetworkClassifier>(NetworkRecipe{deep_ensemble, {64, 64}, 5});
}

std::unique_ptr<Classifier> make_bagging_classifier() {
  return std::make_unique<NetworkClassifier>(NetworkRecipe{bagged_ensemble, {64, 64}, 5});
}

std::unique_ptr<Classifier> make_dropout_classifier() {
  return std::make_unique<NetworkClassifier>(NetworkRecipe{monte_carlo_dropout, {64, 64}, 20});
}

std::unique_ptr<Classifier> make_variational_classifier() {
  return std::make_unique<NetworkClassifier>(NetworkRecipe{variational_posterior, {32}, 20, 5});
}

std::unique_ptr<Classifier> make_mcmc_classifier() {
  return std::make_unique<NetworkClassifier>(NetworkRecipe{hamiltonian_posterior, {32}, 20, 3});
}

std::unique_ptr<Classifier> make_confidence_classifier() {
  // The price of a hint and the confidence chase each other, and a falling rate would freeze them in mid-swing.
  return std::make_unique<ConfidenceClassifier>(
      NetworkRecipe{deep_ensemble, {64, 64}, 1, 1, {.steps = 1500, .rate = 0.003F}});
}

}  // namespace leadline::planner
