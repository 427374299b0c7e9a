#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "planner/network/training.hpp"

namespace leadline::planner {

class ArchiveReader;
class ArchiveWriter;

struct PosteriorOptions {
  Mlp mlp;
  Weights prior_sd = mlp.he_sd(1);  ///< Of each weight's zero-mean Gaussian prior.
  std::size_t members = 5;
  Descent descent;
  std::size_t batch_size = 64;

  /// How much of the prior's pull a fit to one best point feels. All of it shrinks a small network to a constant.
  float prior_share = 1;
  /// Ensembles: pull each member toward its own start and not toward zero, so that they differ where there is no data.
  bool anchored = false;
  float dropout = 0.1F;  ///< Dropout: the chance that a hidden unit is silenced.

  std::size_t transitions = 100;  ///< MCMC: of each chain, and as many again to warm up.
  std::size_t leapfrogs = 32;     ///< MCMC: the mean number of steps in a transition.
};

/// A belief about a network's weights, held as equally likely members. The methods differ only in how they find them.
class Posterior {
 public:
  explicit Posterior(PosteriorOptions options) : options_(std::move(options)) {}
  virtual ~Posterior() = default;

  /// Forgets everything and learns at least one row.
  virtual void fit(const TrainingData& data, Random random) = 0;

  /// Takes in the last row of `data`, whose other rows are those of the previous call, at a bounded cost.
  virtual void update(const TrainingData& data, Random random) = 0;

  /// After MCMC, the worst split R̂ of the outputs at a sample of the rows. Under 1.1, the chains agree.
  [[nodiscard]] virtual std::optional<double> r_hat() const { return std::nullopt; }

  [[nodiscard]] const Mlp& mlp() const { return options_.mlp; }
  [[nodiscard]] const std::vector<Weights>& members() const { return members_; }

  /// The members and, if the archive is for learning on, all that `update` needs.
  void save(ArchiveWriter& archive) const;
  /// In place of a `fit` on this many rows. Throws DamagedArchive.
  void load(ArchiveReader& archive, std::size_t rows);

 protected:
  virtual void save_training(ArchiveWriter& archive) const = 0;
  /// Returns whether what it read suits the options and the rows.
  virtual bool load_training(ArchiveReader& archive, std::size_t rows) = 0;

  PosteriorOptions options_;
  std::vector<Weights> members_;
};

using PosteriorMaker = std::unique_ptr<Posterior> (*)(PosteriorOptions);

/// Members differ in their start and their batches.
std::unique_ptr<Posterior> deep_ensemble(PosteriorOptions options);
/// Members also differ in their bootstrap draw of the rows.
std::unique_ptr<Posterior> bagged_ensemble(PosteriorOptions options);
/// One network trained with dropout. A member is that network under one mask.
std::unique_ptr<Posterior> monte_carlo_dropout(PosteriorOptions options);
/// A Gaussian for each weight, fitted by mean NLL + KL / N. A member is one draw.
std::unique_ptr<Posterior> variational_posterior(PosteriorOptions options);
/// Hamiltonian Monte Carlo in four chains. `members` must be a multiple of four, and the loss a true NLL.
std::unique_ptr<Posterior> hamiltonian_posterior(PosteriorOptions options);

}  // namespace leadline::planner
