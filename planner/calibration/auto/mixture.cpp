#include "planner/calibration/auto/mixture.hpp"

#include <algorithm>
#include <cmath>

#include <Eigen/Core>

#include "planner/numeric/elementwise.hpp"

namespace leadline::planner::curve {
namespace {

/// A row for each site, and a column for each hypothesis.
Eigen::Map<const Eigen::ArrayXXd> by_site(const std::vector<double>& values, std::size_t sites) {
  return {values.data(), static_cast<Eigen::Index>(sites), static_cast<Eigen::Index>(values.size() / sites)};
}

/// The quantile of each row's mixture of normals, by Newton's method from `guess`.
Eigen::ArrayXd mixture_quantile(const Eigen::ArrayXXd& means, const Eigen::ArrayXXd& precisions, double level,
                                Eigen::ArrayXd guess, const Eigen::ArrayXd& longest_step) {
  Eigen::ArrayXXd z;
  Eigen::ArrayXXd below;
  for (int iteration = 0; iteration < 4; ++iteration) {
    // A logistic of this cubic is the normal distribution function to within 0.0002.
    z = ((-means).colwise() + guess) * precisions;
    z = z.max(-8).min(8);
    below = -z * (1.5976 + 0.070566 * z.square());
    exp_in_place(std::span(below.data(), below.size()));
    below = (1 + below).inverse();
    const Eigen::ArrayXd density =
        (below * (1 - below) * (1.5976 + 0.211698 * z.square()) * precisions).rowwise().mean();
    guess += ((level - below.rowwise().mean()) / density).max(-longest_step).min(longest_step);
  }
  return guess;
}

std::vector<ErrorEstimate> estimates_at(const Population& population, std::span<const double> distances_mm) {
  const std::size_t count = distances_mm.size();
  const Posteriors each =
      posteriors(population.cameras()[0], population.hypotheses(), population.sites_now(distances_mm), false);
  const Eigen::ArrayXXd means = by_site(each.mean, count);
  const Eigen::ArrayXXd precisions = by_site(each.variance, count).rsqrt();
  const Eigen::ArrayXd mean = means.rowwise().mean();
  const Eigen::ArrayXXd squares = by_site(each.variance, count) + (means.colwise() - mean).square();
  // A few wide hypotheses can swell the variance, so the search starts from a typical width.
  const Eigen::ArrayXd typical = squares.sqrt().rowwise().mean();
  const Eigen::ArrayXd lower = mixture_quantile(means, precisions, 0.05, mean - 1.7 * typical, 0.7 * typical);
  const Eigen::ArrayXd upper = mixture_quantile(means, precisions, 0.95, mean + 1.7 * typical, 0.7 * typical);
  const Eigen::ArrayXd noise = by_site(each.noise, count).rowwise().mean();
  std::vector<ErrorEstimate> estimates;
  estimates.reserve(count);
  for (Eigen::Index i = 0; i < mean.size(); ++i) {
    estimates.push_back({mean[i], std::sqrt(squares.row(i).mean()), noise[i], std::min(lower[i], mean[i]),
                         std::max(upper[i], mean[i])});
  }
  return estimates;
}

// Nodes lie this many to the range, and reach this many ranges to either side of it.
constexpr long kNodesAcross = 140;
constexpr long kRangesTabulated = 16;
constexpr long kNodesAtOnce = 36;

}  // namespace

const ErrorEstimate& Mixture::node(long index) {
  // Shifted so that the range's own nodes fill whole blocks, and none has a negative number.
  constexpr long kShift = 1 + kNodesAtOnce * kNodesAcross;
  std::vector<ErrorEstimate>& block = blocks_[(index + kShift) / kNodesAtOnce];
  const long within = (index + kShift) % kNodesAtOnce;
  if (block.empty()) {
    const auto distance_mm = [&prior = population_.prior()](long node) {
      return std::lerp(prior.min_mm, prior.max_mm, static_cast<double>(node) / kNodesAcross);
    };
    const long first = index - within;
    block = estimates_at(population_,
                         evenly_spaced(distance_mm(first), distance_mm(first + kNodesAtOnce - 1), kNodesAtOnce));
  }
  return block[within];
}

ErrorEstimate Mixture::at(double distance_mm) {
  const Prior& prior = population_.prior();
  const double along = (distance_mm - prior.min_mm) / (prior.max_mm - prior.min_mm);
  if (std::abs(along) > kRangesTabulated) return estimates_at(population_, {&distance_mm, 1})[0];
  const auto below = static_cast<long>(std::floor(along * kNodesAcross));
  const double share = along * kNodesAcross - static_cast<double>(below);
  const ErrorEstimate& near = node(below);
  const ErrorEstimate& far = node(below + 1);
  const auto between = [&](double ErrorEstimate::* field) { return near.*field + share * (far.*field - near.*field); };
  // A chord cuts the corner of a ripple, by an amount that the outer nodes show.
  const double sag =
      (near.error_mm + far.error_mm - node(below - 1).error_mm - node(below + 2).error_mm) * share * (1 - share) / 4;
  return {between(&ErrorEstimate::error_mm) + sag, between(&ErrorEstimate::epistemic_mm),
          between(&ErrorEstimate::aleatoric_mm), between(&ErrorEstimate::lower_mm) + sag,
          between(&ErrorEstimate::upper_mm) + sag};
}

Sketch::Sketch(const Population& population, double first_mm, double last_mm, std::size_t nodes, Detail detail,
               std::size_t camera)
    : first_mm_(first_mm), last_mm_(last_mm), mean_(nodes), variance_(nodes), noise_variance_(nodes) {
  constexpr std::size_t kHypotheses = 64;
  std::vector<Hypothesis> some;
  some.reserve(kHypotheses);
  for (std::size_t h = 0; h < kHypotheses; ++h) {
    some.push_back(population.hypotheses()[h * population.hypotheses().size() / kHypotheses]);
  }
  Posteriors each =
      posteriors(population.cameras()[camera], some, population.sites_now(evenly_spaced(first_mm, last_mm, nodes)),
                 detail == Detail::kCovariance);
  const auto size = static_cast<Eigen::Index>(nodes);
  const Eigen::ArrayXd mean = by_site(each.mean, nodes).rowwise().mean();
  const Eigen::ArrayXXd departures = by_site(each.mean, nodes).colwise() - mean;
  Eigen::ArrayXd::Map(mean_.data(), size) = mean;
  Eigen::ArrayXd::Map(variance_.data(), size) = (by_site(each.variance, nodes) + departures.square()).rowwise().mean();
  Eigen::ArrayXd::Map(noise_variance_.data(), size) = by_site(each.noise, nodes).rowwise().mean().square();
  if (detail != Detail::kCovariance) return;
  covariance_ = std::move(each.covariance_sum);
  auto covariance = Eigen::MatrixXd::Map(covariance_.data(), size, size);
  covariance.noalias() += departures.matrix() * departures.matrix().transpose();
  covariance /= static_cast<double>(kHypotheses);
}

Sketch::Between Sketch::locate(double distance_mm) const {
  const double position =
      std::clamp((distance_mm - first_mm_) / (last_mm_ - first_mm_), 0.0, 1.0) * static_cast<double>(mean_.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), mean_.size() - 2);
  return {below, position - static_cast<double>(below)};
}

double Sketch::interpolate(std::span<const double> values, double distance_mm) const {
  const auto [below, share] = locate(distance_mm);
  return values[below] + share * (values[below + 1] - values[below]);
}

std::vector<double> Sketch::covariance(std::span<const double> rows_mm, std::span<const double> columns_mm) const {
  const auto nodes = std::ssize(mean_);
  const auto at_nodes = Eigen::MatrixXd::Map(covariance_.data(), nodes, nodes);
  std::vector<Between> columns;
  columns.reserve(columns_mm.size());
  for (const double column_mm : columns_mm) columns.push_back(locate(column_mm));
  std::vector<double> entries;
  entries.reserve(rows_mm.size() * columns.size());
  for (const double row_mm : rows_mm) {
    const Between row = locate(row_mm);
    const Eigen::VectorXd line = (1 - row.share) * at_nodes.col(row.below) + row.share * at_nodes.col(row.below + 1);
    for (const auto [below, share] : columns) entries.push_back(line[below] + share * (line[below + 1] - line[below]));
  }
  return entries;
}

}  // namespace leadline::planner::curve
