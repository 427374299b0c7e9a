#include "planner/calibration/networks/networks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>

#include "planner/network/losses.hpp"
#include "planner/network/posterior.hpp"

namespace leadline::planner {
namespace {

constexpr double kNetworkNoiseFloorMm = 0.2;

/// A ReLU network of the distance alone learns ripples very slowly, so it is also given bumps along the range.
constexpr std::size_t kInputBumps = 15;
constexpr std::size_t kNetworkInputs = kInputBumps + 1;

/// The outputs are the error and its σ. The prior lets the error bend freely, and holds σ to a slow change.
PosteriorOptions error_network(std::size_t hidden, std::size_t members, std::size_t steps = 600) {
  PosteriorOptions network{.mlp = Mlp({kNetworkInputs, hidden, 2}),
                           .members = members,
                           .descent = {.steps = steps, .rate = 0.02F, .last_rate = 0},
                           .anchored = true};
  const Mlp::Layer& first = network.mlp.layers().front();
  const Mlp::Layer& last = network.mlp.layers().back();
  for (std::size_t at = 0; at < first.biases(); ++at) network.prior_sd[at] = at < hidden ? 1 : 0.7F;
  for (std::size_t at = last.first + 1; at < last.biases(); at += 2) network.prior_sd[at] *= 0.3F;
  network.prior_sd.back() = 0.5F;
  return network;
}

class NetworkErrorModel : public ErrorModel {
 public:
  NetworkErrorModel(const CalibrationOptions& options, PosteriorMaker make, PosteriorOptions network)
      : min_mm_(options.min_mm),
        span_mm_(options.max_mm - options.min_mm),
        beta_(options.loss == "beta_nll" ? 0.5 : 0),
        own_noise_(make == deep_ensemble || make == bagged_ensemble),
        random_(options.seed) {
    Random random = random_.fork(0);
    while (members_.size() < network.members) members_.push_back(draw_weights(network.prior_sd, random));
    if (make == monte_carlo_dropout || make == variational_posterior) prior_members_ = members_;
    posterior_ = make(std::move(network));
  }

  void learn(std::span<const Placement> placements) override {
    if (placements.size() == learnt_) return;
    learnt_ = placements.size();
    choose_units(placements);
    std::vector<double> distances_mm;
    std::vector<float> targets;
    for (const Placement& placement : placements) {
      distances_mm.push_back(placement.true_mm);
      targets.push_back(static_cast<float>((placement.error_mm() - centre_mm_) / scale_mm_));
    }
    const std::vector<float> inputs = inputs_at(distances_mm);
    const Loss loss = heteroscedastic(targets, {kNetworkNoiseFloorMm / scale_mm_, beta_, own_noise_});
    posterior_->fit({{inputs.data(), placements.size(), kNetworkInputs}, loss}, random_.fork(1));
    members_ = posterior_->members();
    visits_.fill(0);
    for (std::size_t at = 0; at < inputs.size(); ++at) visits_[at % kNetworkInputs] += inputs[at];
  }

  [[nodiscard]] std::vector<ErrorEstimate> predict(std::span<const double> distances_mm) const override {
    const Spread spread = spread_at(distances_mm);
    const auto members = static_cast<double>(members_.size());
    // So few members know their own spread only roughly, which widens the band.
    const double reach =
        quantile(boost::math::students_t(members - 1), 0.95) * std::sqrt((members + 1) / (members - 1));
    std::vector<ErrorEstimate> estimates;
    for (std::size_t at = 0; at < distances_mm.size(); ++at) {
      const double mean_mm = spread.mean_mm[at];
      const double sd_mm = std::sqrt(spread.covariance(at, spread, at));
      estimates.push_back(
          {mean_mm, sd_mm, std::sqrt(spread.noise_variance[at]), mean_mm - reach * sd_mm, mean_mm + reach * sd_mm});
    }
    return estimates;
  }

  /// Among a few members, distant places are correlated by chance, so the covariance is tapered with distance.
  [[nodiscard]] std::vector<double> covariance(std::span<const double> rows_mm,
                                               std::span<const double> columns_mm) const override {
    const Spread rows = spread_at(rows_mm);
    const Spread columns = spread_at(columns_mm);
    std::vector<double> covariances;
    covariances.reserve(rows_mm.size() * columns_mm.size());
    for (std::size_t r = 0; r < rows_mm.size(); ++r) {
      for (std::size_t c = 0; c < columns_mm.size(); ++c) {
        const double apart = (rows_mm[r] - columns_mm[c]) / (span_mm_ / 6);
        covariances.push_back(rows.covariance(r, columns, c) / (1 + apart * apart));
      }
    }
    return covariances;
  }

  [[nodiscard]] std::optional<double> r_hat() const override { return posterior_->r_hat(); }

 private:
  /// The two parts of the law of total variance, at some distances.
  struct Spread {
    std::size_t members;
    std::vector<double> mean_mm;
    std::vector<double> noise_variance;  ///< The mean of the members' σ².
    std::vector<double> departures_mm;   ///< Each member's curve less the mean, distance after distance.

    [[nodiscard]] double covariance(std::size_t at, const Spread& other, std::size_t other_at) const {
      double sum = 0;
      for (std::size_t k = 0; k < members; ++k)
        sum += departures_mm[at * members + k] * other.departures_mm[other_at * members + k];
      return sum / static_cast<double>(members);
    }
  };

  [[nodiscard]] double prior_scale_mm() const { return 0.003 * (min_mm_ + span_mm_); }

  /// Half the errors' mean departure from their mean, with the prior's scale counted as one more placement.
  void choose_units(std::span<const Placement> placements) {
    const auto count = static_cast<double>(placements.size());
    centre_mm_ = 0;
    for (const Placement& placement : placements) centre_mm_ += placement.error_mm() / count;
    double sum_mm = prior_scale_mm();
    for (const Placement& placement : placements) sum_mm += std::abs(placement.error_mm() - centre_mm_) / 2;
    scale_mm_ = sum_mm / (count + 1);
  }

  [[nodiscard]] std::vector<float> inputs_at(std::span<const double> distances_mm) const {
    std::vector<float> inputs;
    for (const double distance_mm : distances_mm) {
      const double along = (distance_mm - min_mm_) / span_mm_;
      inputs.push_back(static_cast<float>(4 * along - 2));
      for (std::size_t bump = 0; bump < kInputBumps; ++bump) {
        const double apart = along * (kInputBumps - 1) - static_cast<double>(bump);
        inputs.push_back(std::abs(apart) < 6 ? static_cast<float>(std::exp(-apart * apart / 2)) : 0);
      }
    }
    return inputs;
  }

  /// Dropout's masks and variational draws disagree hardly more far from the placements than at them, so a rule would
  /// ask for one distance again and again. Opposite pairs of members keep a prior draw, which fades near placements.
  void add_prior_where_unvisited(const std::vector<float>& inputs, Spread& spread) const {
    const std::size_t count = spread.mean_mm.size();
    Pass pass;
    for (std::size_t k = 0; k < spread.members; k += 2) {
      const auto outputs = pass.forward(posterior_->mlp(), prior_members_[k], {inputs.data(), count, kNetworkInputs});
      for (std::size_t at = 0; at < count; ++at) {
        const double near =
            std::inner_product(visits_.begin() + 1, visits_.end(), &inputs[at * kNetworkInputs + 1], 0.0);
        const double draw_mm = scale_mm_ * outputs[2 * at] / std::sqrt(1 + near);
        spread.departures_mm[at * spread.members + k] += draw_mm;
        spread.departures_mm[at * spread.members + k + 1] -= draw_mm;
      }
    }
  }

  [[nodiscard]] Spread spread_at(std::span<const double> distances_mm) const {
    const std::size_t count = distances_mm.size();
    const std::size_t members = members_.size();
    const std::vector<float> inputs = inputs_at(distances_mm);
    Spread spread{members, std::vector<double>(count), std::vector<double>(count),
                  std::vector<double>(count * members)};
    Pass pass;
    for (std::size_t k = 0; k < members; ++k) {
      const auto outputs = pass.forward(posterior_->mlp(), members_[k], {inputs.data(), count, kNetworkInputs});
      for (std::size_t at = 0; at < count; ++at) {
        const double error_mm = centre_mm_ + scale_mm_ * outputs[2 * at];
        const double noise_mm = scale_mm_ * noise_sd(outputs[2 * at + 1], kNetworkNoiseFloorMm / scale_mm_);
        spread.departures_mm[at * members + k] = error_mm;
        spread.mean_mm[at] += error_mm / static_cast<double>(members);
        spread.noise_variance[at] += noise_mm * noise_mm / static_cast<double>(members);
      }
    }
    if (learnt_ > 0 && !prior_members_.empty()) add_prior_where_unvisited(inputs, spread);
    for (std::size_t index = 0; index < count * members; ++index)
      spread.departures_mm[index] -= spread.mean_mm[index / members];
    return spread;
  }

  double min_mm_;
  double span_mm_;
  double beta_;
  bool own_noise_;
  Random random_;
  std::size_t learnt_ = 0;
  // The network's outputs are in units of `scale_mm_`, about `centre_mm_`.
  double centre_mm_ = 0;
  double scale_mm_ = prior_scale_mm();
  std::unique_ptr<Posterior> posterior_;
  std::vector<Weights> members_;                ///< Draws from the prior until there is a placement.
  std::vector<Weights> prior_members_;          ///< Those draws, for the methods that need them.
  std::array<float, kNetworkInputs> visits_{};  ///< Each input, summed over the placements.
};

}  // namespace

std::unique_ptr<ErrorModel> make_ensemble_model(const CalibrationOptions& options, std::span<const Sibling>) {
  return std::make_unique<NetworkErrorModel>(options, deep_ensemble, error_network(32, 5));
}

std::unique_ptr<ErrorModel> make_bagging_model(const CalibrationOptions& options, std::span<const Sibling>) {
  return std::make_unique<NetworkErrorModel>(options, bagged_ensemble, error_network(32, 5));
}

std::unique_ptr<ErrorModel> make_dropout_model(const CalibrationOptions& options, std::span<const Sibling>) {
  PosteriorOptions network = error_network(64, 20, 1500);
  network.anchored = false;
  network.prior_share = 0.3F;  // Dropout already holds the weights down.
  network.dropout = 0.3F;
  return std::make_unique<NetworkErrorModel>(options, monte_carlo_dropout, std::move(network));
}

std::unique_ptr<ErrorModel> make_variational_model(const CalibrationOptions& options, std::span<const Sibling>) {
  return std::make_unique<NetworkErrorModel>(options, variational_posterior, error_network(16, 40, 4000));
}

std::unique_ptr<ErrorModel> make_mcmc_model(const CalibrationOptions& options, std::span<const Sibling>) {
  return std::make_unique<NetworkErrorModel>(options, hamiltonian_posterior, error_network(32, 100));
}

}  // namespace leadline::planner
