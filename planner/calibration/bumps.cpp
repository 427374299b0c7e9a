#include "planner/calibration/bumps.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Core>

#include "planner/calibration/bump_grid.hpp"

namespace leadline::planner {
namespace {

class BumpsModel final : public ErrorModel {
 public:
  BumpsModel(const CalibrationOptions& options, std::span<const double> candidates_mm)
      : options_(options.bumps),
        reference_mm_(options.reference_accuracy_mm),
        width_mm_(options_.width_mm.value_or((options.max_mm - options.min_mm) / 15)),
        centres_mm_(evenly_spaced(options.min_mm, options.max_mm, options_.count)),
        mean_(Eigen::VectorXd::Zero(std::ssize(centres_mm_) + 1)),
        root_(options_.bump_sd_mm * Eigen::MatrixXd::Identity(mean_.size(), mean_.size())),
        grid_(candidates_mm, centres_mm_, width_mm_) {
    root_.bottomRightCorner<1, 1>().setConstant(options_.constant_sd_mm);
    for (const double candidate : candidates_mm) at_candidates_.aleatoric.push_back(noise_variance(candidate));
    at_candidates_.epistemic.resize(candidates_mm.size());
    recount_epistemic();
  }

  void learn(std::span<const Placement> placements) override {
    // Past this many, working the candidates' variances out afresh is cheaper than following each placement.
    const bool follow = std::ssize(placements) - learnt_ <= 4 * mean_.size();
    for (; learnt_ < std::ssize(placements); ++learnt_) {
      const Eigen::VectorXd gain = absorb(placements[learnt_]);
      if (follow) grid_.add_squares(std::span(gain.data(), gain.size()), -1, at_candidates_.epistemic);
    }
    if (!follow) recount_epistemic();
  }

  std::vector<ErrorEstimate> predict(std::span<const double> distances_mm) const override {
    const Eigen::MatrixXd rows = features(distances_mm);
    const Eigen::VectorXd errors = rows * mean_;
    const Eigen::VectorXd spreads = (rows * root_).rowwise().norm();
    std::vector<ErrorEstimate> estimates;
    estimates.reserve(distances_mm.size());
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
      estimates.push_back(ErrorEstimate::gaussian(errors[i], spreads[i], std::sqrt(noise_variance(distances_mm[i]))));
    }
    return estimates;
  }

  std::vector<double> covariance(std::span<const double> rows_mm, std::span<const double> columns_mm) const override {
    std::vector<double> entries(rows_mm.size() * columns_mm.size());
    Eigen::Map<Eigen::MatrixXd>(entries.data(), std::ssize(columns_mm), std::ssize(rows_mm)).noalias() =
        features(columns_mm) * (root_ * (features(rows_mm) * root_).transpose());
    return entries;
  }

  const CandidateVariances& variances(std::span<const double> /*candidates_mm*/) override { return at_candidates_; }

  bool suspect(std::size_t /*index*/, const Placement& placement) const override {
    // The curve has already bent toward the placement, which shrinks both the residual and its variance.
    const Eigen::VectorXd row = features({&placement.true_mm, 1}).transpose();
    const double residual = placement.error_mm() - row.dot(mean_);
    const double variance = noise_variance(placement.true_mm) - (root_.transpose() * row).squaredNorm();
    return residual * residual > kGrossDeviations * kGrossDeviations * variance;
  }

 private:
  /// Potter's square-root update, which keeps the covariance positive however many placements there are. Returns the
  /// vector whose outer product the covariance has lost.
  Eigen::VectorXd absorb(const Placement& placement) {
    const Eigen::VectorXd row = features({&placement.true_mm, 1}).transpose();
    const Eigen::VectorXd whitened = root_.transpose() * row;
    const double noise = noise_variance(placement.true_mm);
    const double total_sd = std::sqrt(whitened.squaredNorm() + noise);
    Eigen::VectorXd gain = root_ * whitened / total_sd;
    mean_ += gain * ((placement.error_mm() - row.dot(mean_)) / total_sd);
    root_.noalias() -= gain * (whitened.transpose() / (total_sd + std::sqrt(noise)));
    return gain;
  }

  /// A row for each distance.
  Eigen::MatrixXd features(std::span<const double> distances_mm) const {
    Eigen::MatrixXd rows = Eigen::MatrixXd::Ones(std::ssize(distances_mm), mean_.size());
    for (Eigen::Index bump = 0; bump < std::ssize(centres_mm_); ++bump) {
      for (Eigen::Index i = 0; i < rows.rows(); ++i) {
        const double widths = (distances_mm[i] - centres_mm_[bump]) / width_mm_;
        rows(i, bump) = std::exp(-0.5 * widths * widths);
      }
    }
    return rows;
  }

  double noise_variance(double distance_mm) const {
    const double sd = options_.noise_mm + options_.noise_growth_mm * 1e-6 * distance_mm * distance_mm;
    return sd * sd + reference_mm_ * reference_mm_;
  }

  void recount_epistemic() {
    std::ranges::fill(at_candidates_.epistemic, 0);
    for (const auto& column : root_.colwise()) {
      grid_.add_squares(std::span(column.data(), column.size()), 1, at_candidates_.epistemic);
    }
  }

  BumpsOptions options_;
  double reference_mm_;
  double width_mm_;
  std::vector<double> centres_mm_;
  Eigen::VectorXd mean_;
  Eigen::MatrixXd root_;  ///< Times its transpose, the weights' covariance.
  BumpGrid grid_;
  CandidateVariances at_candidates_;
  std::ptrdiff_t learnt_ = 0;
};

}  // namespace

std::unique_ptr<ErrorModel> make_bumps_model(const CalibrationOptions& options, std::span<const Sibling> /*siblings*/) {
  return std::make_unique<BumpsModel>(options, options.candidates_mm());
}

}  // namespace leadline::planner
