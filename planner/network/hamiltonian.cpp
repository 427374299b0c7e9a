#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "planner/network/arrays.hpp"
#include "planner/network/point_fit.hpp"
#include "planner/network/posterior.hpp"
#include "planner/network/r_hat.hpp"
#include "planner/numeric/archive.hpp"
#include "planner/numeric/parallel.hpp"

namespace leadline::planner {
namespace {

/// Hamiltonian Monte Carlo over all rows. The prior's variances are the inverse masses.
class Chain {
 public:
  Chain(const PosteriorOptions& options, const TrainingData& data, Weights start, Random random)
      : prior_sd_(options.prior_sd),
        rows_(first_rows(data.inputs.rows)),
        nll_(options.mlp, data, batches_of(rows_, rows_.size()), random.fork(0)),
        random_(random),
        here_{std::move(start), Weights(prior_sd_.size())} {
    evaluate(here_);
  }

  /// One transition of about `leapfrogs` steps. Returns the chance that it had of being accepted.
  double advance(double step_size, std::size_t leapfrogs) {
    // A fixed length could match the period of some direction, which would then never move.
    const std::size_t steps = leapfrogs / 2 + 1 + random_.below(leapfrogs);
    const auto step = static_cast<float>(step_size * random_.uniform(0.6, 1.2));
    const auto sd = as_array(prior_sd_);
    Weights velocities = draw_weights(prior_sd_, random_);
    auto velocity = as_array(velocities);
    const auto kinetic = [&] { return (velocity / sd).cast<double>().square().sum() / 2; };
    const double before = here_.energy + kinetic();
    Point there = here_;
    for (std::size_t taken = 0; taken < steps; ++taken) {
      velocity -= step / 2 * sd.square() * as_array(there.gradient);
      as_array(there.weights) += step * velocity;
      evaluate(there);
      if (!(there.energy < before + 1000)) return 0;  // Diverged.
      velocity -= step / 2 * sd.square() * as_array(there.gradient);
    }
    const double gain = before - there.energy - kinetic();
    const double chance = std::isnan(gain) ? 0 : std::exp(std::min(gain, 0.0));
    if (random_.chance(chance)) here_ = std::move(there);
    return chance;
  }

  /// Finds the step size at which 70% of transitions are accepted, by Hoffman and Gelman's dual averaging.
  double warm_up(std::size_t transitions, std::size_t leapfrogs) {
    const double guess = std::log(0.1 / std::sqrt(static_cast<double>(rows_.size())));
    double log_step = guess;
    double settled = guess;
    double shortfall = 0;
    for (std::size_t done = 1; done <= transitions; ++done) {
      const auto t = static_cast<double>(done);
      shortfall += (0.7 - advance(std::exp(log_step), leapfrogs) - shortfall) / (t + 10);
      log_step = guess - std::sqrt(t) / 0.1 * shortfall;
      settled += std::pow(t, -0.75) * (log_step - settled);
    }
    return std::exp(settled);
  }

  [[nodiscard]] const Weights& weights() const { return here_.weights; }

 private:
  struct Point {
    Weights weights;
    Weights gradient;
    double energy = 0;  ///< The negative log posterior.
  };

  void evaluate(Point& point) {
    const auto rows = static_cast<float>(rows_.size());
    point.energy =
        rows * nll_(point.weights, point.gradient) + (as_array(point.weights) / as_array(prior_sd_)).square().sum() / 2;
    as_array(point.gradient) *= rows;
    add_prior_slope(point.weights, {}, prior_sd_, 1, point.gradient);
  }

  std::span<const float> prior_sd_;
  std::vector<std::size_t> rows_;
  Objective nll_;
  Random random_;
  Point here_;
};

class HamiltonianPosterior : public Posterior {
 public:
  using Posterior::Posterior;

  void fit(const TrainingData& data, Random random) override {
    members_.resize(options_.members);
    const std::size_t probe_count = std::min(kProbes, data.inputs.rows);
    const MatrixView probes{data.inputs.data, probe_count, mlp().inputs(),
                            data.inputs.rows / probe_count * data.inputs.row_step};
    traces_.assign(probe_count * mlp().outputs(), {});
    parallel_for(kChains, [&](std::size_t chain) { run_chain(chain, data, probes, random.fork(chain)); });
    r_hat_ = 1;
    for (const auto& trace : std::exchange(traces_, {})) r_hat_ = std::max(r_hat_, split_r_hat(trace));
  }

  /// Each member makes one transition under the new posterior. Among many rows one more changes it little, and the
  /// members wait for the next fit.
  void update(const TrainingData& data, Random random) override {
    if (data.inputs.rows > kManyRows) return;
    parallel_for(members_.size(), [&](std::size_t member) {
      Chain chain(options_, data, members_[member], random.fork(member));
      chain.advance(step_sizes_[member % kChains], options_.leapfrogs / 2);
      members_[member] = chain.weights();
    });
  }

  [[nodiscard]] std::optional<double> r_hat() const override { return r_hat_; }

 private:
  static constexpr std::size_t kChains = 4;
  static constexpr std::size_t kProbes = 16;
  static constexpr std::size_t kManyRows = 1024;

  void save_training(ArchiveWriter& archive) const override { archive(step_sizes_, r_hat_); }

  bool load_training(ArchiveReader& archive, std::size_t /*rows*/) override {
    archive(step_sizes_, r_hat_);
    return true;
  }

  void run_chain(std::size_t number, const TrainingData& data, const MatrixView& probes, Random random) {
    // Every step reads every row, so past many rows the chains are shorter, and R̂ tells whether that was enough.
    const std::size_t draws = members_.size() / kChains;
    const std::size_t affordable = options_.transitions * kManyRows / std::max(data.inputs.rows, kManyRows);
    const std::size_t thinning = std::max<std::size_t>(affordable / draws, 2);

    const PointFit start(options_, data, first_rows(data.inputs.rows), random.fork(0));
    Chain chain(options_, data, start.weights(), random.fork(1));
    step_sizes_[number] = chain.warm_up(draws * thinning, options_.leapfrogs);
    Pass pass;
    for (std::size_t done = 0; done < draws * thinning; ++done) {
      chain.advance(step_sizes_[number], options_.leapfrogs);
      members_[done / thinning * kChains + number] = chain.weights();
      const auto outputs = pass.forward(mlp(), chain.weights(), probes);
      for (std::size_t index = 0; index < outputs.size(); ++index) traces_[index][number].push_back(outputs[index]);
    }
  }

  std::array<double, kChains> step_sizes_{};
  double r_hat_ = 1;
  /// Many sets of weights give one function, so the chains are compared by their outputs.
  std::vector<std::array<std::vector<float>, kChains>> traces_;
};

}  // namespace

std::unique_ptr<Posterior> hamiltonian_posterior(PosteriorOptions options) {
  return std::make_unique<HamiltonianPosterior>(std::move(options));
}

}  // namespace leadline::planner
