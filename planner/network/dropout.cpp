#include "planner/network/point_fit.hpp"
#include "planner/network/posterior.hpp"
#include "planner/numeric/archive.hpp"

namespace leadline::planner {
namespace {

class MonteCarloDropout : public Posterior {
 public:
  using Posterior::Posterior;

  void fit(const TrainingData& data, Random random) override {
    masks_ = random.fork(0);
    fit_ = PointFit(options_, data, first_rows(data.inputs.rows), random.fork(1), options_.dropout);
    apply_masks();
  }

  void update(const TrainingData& data, Random random) override {
    fit_.update(options_, data, 1, random);
    apply_masks();
  }

 private:
  void save_training(ArchiveWriter& archive) const override { archive(fit_, masks_); }

  bool load_training(ArchiveReader& archive, std::size_t rows) override {
    archive(fit_, masks_);
    return fit_.suits(mlp(), rows);
  }

  /// A mask is folded into the weights that leave each hidden unit, so a member is one function for all rows.
  void apply_masks() {
    Random random = masks_;
    members_.assign(options_.members, fit_.weights());
    for (Weights& member : members_) {
      for (const Mlp::Layer& layer : std::span(mlp().layers()).subspan(1)) {
        for (std::size_t first = layer.first; first < layer.biases(); first += layer.outputs) {
          const float gain = random.chance(options_.dropout) ? 0 : 1 / (1 - options_.dropout);
          for (float& weight : std::span(member).subspan(first, layer.outputs)) weight *= gain;
        }
      }
    }
  }

  PointFit fit_;
  Random masks_{0};
};

}  // namespace

std::unique_ptr<Posterior> monte_carlo_dropout(PosteriorOptions options) {
  return std::make_unique<MonteCarloDropout>(std::move(options));
}

}  // namespace leadline::planner
