#include <algorithm>
#include <cmath>

#include "planner/network/point_fit.hpp"
#include "planner/network/posterior.hpp"
#include "planner/numeric/archive.hpp"
#include "planner/numeric/parallel.hpp"

namespace leadline::planner {
namespace {

/// How often a bootstrap draw from many rows holds a given one: Poisson with mean 1.
std::size_t bootstrap_copies(Random& random) {
  std::size_t copies = 0;
  for (double product = random.uniform(); product > std::exp(-1.0); product *= random.uniform()) ++copies;
  return copies;
}

class NetworkEnsemble : public Posterior {
 public:
  NetworkEnsemble(PosteriorOptions options, bool bootstrap)
      : Posterior(std::move(options)), bootstrap_(bootstrap), fits_(options_.members) {
    members_.resize(options_.members);
  }

  void fit(const TrainingData& data, Random random) override {
    parallel_for(fits_.size(), [&](std::size_t member) {
      Random own = random.fork(member);
      std::vector<std::size_t> rows = first_rows(data.inputs.rows);
      if (bootstrap_) {
        for (std::size_t& row : rows) row = own.below(rows.size());
      }
      fits_[member] = PointFit(options_, data, std::move(rows), own);
      members_[member] = fits_[member].weights();
    });
  }

  void update(const TrainingData& data, Random random) override {
    parallel_for(fits_.size(), [&](std::size_t member) {
      Random own = random.fork(member);
      const std::size_t copies = bootstrap_ ? bootstrap_copies(own) : 1;
      fits_[member].update(options_, data, copies, own);
      members_[member] = fits_[member].weights();
    });
  }

 private:
  void save_training(ArchiveWriter& archive) const override { archive(fits_); }

  bool load_training(ArchiveReader& archive, std::size_t rows) override {
    archive(fits_);
    return fits_.size() == members_.size() &&
           std::ranges::all_of(fits_, [&](const PointFit& fit) { return fit.suits(mlp(), rows); });
  }

  bool bootstrap_;
  std::vector<PointFit> fits_;
};

}  // namespace

std::unique_ptr<Posterior> deep_ensemble(PosteriorOptions options) {
  return std::make_unique<NetworkEnsemble>(std::move(options), false);
}

std::unique_ptr<Posterior> bagged_ensemble(PosteriorOptions options) {
  return std::make_unique<NetworkEnsemble>(std::move(options), true);
}

}  // namespace leadline::planner
