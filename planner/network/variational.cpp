#include "planner/network/variational.hpp"

#include <cmath>

#include "planner/network/arrays.hpp"
#include "planner/network/point_fit.hpp"
#include "planner/network/posterior.hpp"
#include "planner/numeric/archive.hpp"

namespace leadline::planner {
namespace {

void write_softplus(std::span<const float> rho, Weights& sd) {
  as_array(sd) = as_array(rho).max(0.0F) + (-as_array(rho).abs()).exp().log1p();
}

class VariationalPosterior : public Posterior {
 public:
  using Posterior::Posterior;

  void fit(const TrainingData& data, Random random) override {
    noise_ = draw_weights(Weights(mlp().size() + kNoiseWindows, 1), random);
    draws_ = random.fork(0);
    Weights start = draw_weights(options_.prior_sd, random);
    // Narrow at first: under the prior's full noise, the means get no gradient to follow.
    for (const float sd : options_.prior_sd) start.push_back(std::log(std::expm1(sd / 20)));
    optimiser_ = Optimiser(std::move(start));
    rows_ = first_rows(data.inputs.rows);
    learn(data, Lesson::whole(options_, rows_), random);
  }

  void update(const TrainingData& data, Random random) override {
    rows_.push_back(rows_.size());
    learn(data, Lesson::newest(options_, rows_), random);
  }

 private:
  /// Fresh Gaussians for every weight would cost more than the step itself, so ε is a random window of one long draw.
  static constexpr std::size_t kNoiseWindows = 8192;

  void save_training(ArchiveWriter& archive) const override { archive(optimiser_, noise_, draws_); }

  bool load_training(ArchiveReader& archive, std::size_t rows) override {
    archive(optimiser_, noise_, draws_);
    rows_ = first_rows(rows);
    return optimiser_.has_size(2 * mlp().size()) && noise_.size() == mlp().size() + kNoiseWindows;
  }

  std::span<const float> some_noise(Random& random) const {
    return std::span(noise_).subspan(random.below(kNoiseWindows), mlp().size());
  }

  void learn(const TrainingData& data, const Lesson& lesson, Random random) {
    VariationalObjective objective(Objective(mlp(), data, lesson.sampler, random.fork(1)), options_.prior_sd,
                                   rows_.size());
    optimiser_.descend(lesson.descent, [&](std::span<const float> parameters, std::span<float> gradient) {
      objective(parameters, some_noise(random), gradient);
    });
    draw_members();
  }

  /// In opposite pairs, so that a few members are centred on the mean.
  void draw_members() {
    const std::span parameters(optimiser_.parameters());
    Weights sd(mlp().size());
    write_softplus(parameters.last(sd.size()), sd);
    members_.assign(options_.members, Weights(sd.size()));
    for (std::size_t member = 0; member < members_.size(); ++member) {
      Random pair = draws_.fork(member / 2);
      const float sign = member % 2 == 0 ? 1 : -1;
      as_array(members_[member]) =
          as_array(parameters.first(sd.size())) + sign * as_array(sd) * as_array(some_noise(pair));
    }
  }

  Optimiser optimiser_;
  std::vector<std::size_t> rows_;
  Weights noise_;
  Random draws_{0};
};

}  // namespace

VariationalObjective::VariationalObjective(Objective nll, std::span<const float> prior_sd, std::size_t rows)
    : nll_(std::move(nll)),
      prior_sd_(prior_sd),
      per_row_(1 / static_cast<float>(rows)),
      sd_(prior_sd.size()),
      weights_(prior_sd.size()) {}

double VariationalObjective::operator()(std::span<const float> parameters, std::span<const float> noise,
                                        std::span<float> gradient) {
  const std::size_t count = sd_.size();
  write_softplus(parameters.last(count), sd_);
  const auto mean = as_array(parameters.first(count));
  const auto sd = as_array(sd_);
  const auto prior = as_array(prior_sd_);
  as_array(weights_) = mean + sd * as_array(noise);
  const double nll = nll_(weights_, gradient.first(count));

  const auto sd_slope = as_array(gradient.first(count)) * as_array(noise) + per_row_ * (sd / prior.square() - 1 / sd);
  as_array(gradient.last(count)) = sd_slope / (1 + (-as_array(parameters.last(count))).exp());
  add_prior_slope(parameters, {}, prior_sd_, per_row_, gradient);
  const float kl = ((prior / sd).log() + (sd.square() + mean.square()) / (2 * prior.square()) - 0.5F).sum();
  return nll + per_row_ * kl;
}

std::unique_ptr<Posterior> variational_posterior(PosteriorOptions options) {
  return std::make_unique<VariationalPosterior>(std::move(options));
}

}  // namespace leadline::planner
