#include "planner/calibration/auto/fit.hpp"

#include <algorithm>
#include <cmath>

#include <boost/math/statistics/univariate_statistics.hpp>

#include "planner/calibration/auto/gross_errors.hpp"

namespace leadline::planner::curve {
namespace {

constexpr std::size_t kPilotPoints = 40;
constexpr std::size_t kScreenNodes = 193;
/// The median of this many placements is safe from gross errors.
constexpr std::size_t kFullBin = 7;

/// Far outside the range any error might be the curve's, so the model cannot tell that cm were typed for mm.
bool slip_of_units(const Prior& prior, const Observation& observation) {
  const bool outside = observation.true_mm < prior.first_mm() || observation.true_mm > prior.last_mm();
  return outside && std::abs(observation.error_mm) > 0.5 * std::abs(observation.true_mm);
}

/// Each observation as a point that may be a gross error. Of too many, an even selection by distance.
std::vector<Point> doubted_points(const Prior& prior, std::span<const Observation> observations) {
  std::vector<Observation> chosen(observations.begin(), observations.end());
  if (chosen.size() > kMaxPoints) {
    std::ranges::stable_sort(chosen, {}, &Observation::true_mm);
    // By rank, so that a crowded distance gets its share, and by distance, so that a lonely one does too.
    std::vector<Observation> spread;
    const std::vector<double> targets_mm = evenly_spaced(prior.min_mm, prior.max_mm, kPilotPoints / 2);
    std::vector<std::size_t> ranks;
    for (std::size_t k = 0; k < targets_mm.size(); ++k) {
      const auto above = std::ranges::lower_bound(chosen, targets_mm[k], {}, &Observation::true_mm);
      ranks.push_back(std::min<std::size_t>(above - chosen.begin(), chosen.size() - 1));
      ranks.push_back((2 * k + 1) * chosen.size() / kPilotPoints);
    }
    std::ranges::sort(ranks);
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    spread.reserve(ranks.size());
    for (const std::size_t rank : ranks) spread.push_back(chosen[rank]);
    chosen = spread;
  }
  std::vector<Point> points;
  points.reserve(chosen.size());
  for (const Observation& observation : chosen) {
    const double wide = gross_variance(prior, observation.error_mm);
    const double known_variance = slip_of_units(prior, observation) ? 1e4 * wide : observation.known_variance;
    points.push_back(
        {prior.site(observation.true_mm, observation.moment), observation.error_mm, known_variance, 1, 0, wide});
  }
  return points;
}

/// Observations that lie close together, as residuals from a rough curve: its slope then adds nothing to their scatter.
struct Bin {
  std::vector<std::size_t> members;
  std::vector<double> residuals;
};

}  // namespace

std::vector<Observation> observations_of(std::span<const Placement> placements, const ReadingNoise& reading_noise,
                                         double reference_accuracy_mm) {
  std::vector<Observation> observations;
  observations.reserve(placements.size());
  for (const Placement& placement : placements) {
    observations.push_back({placement.true_mm, placement.error_mm(),
                            reference_accuracy_mm * reference_accuracy_mm + reading_noise.variance_of(placement)});
  }
  return observations;
}

Fit::Fit(const Prior& prior, std::span<const Observation> observations, std::size_t hypotheses, Random random)
    : population_(prior, {doubted_points(prior, observations)}, hypotheses, random) {
  if (observations.size() <= kMaxPoints) return;
  // The second pass screens by a fit to everything, and so takes back what the first screened out wrongly.
  refit(observations, random.fork(1));
  refit(observations, random.fork(2));
}

void Fit::refit(std::span<const Observation> observations, Random random) {
  const Prior prior = population_.prior();
  screen_.emplace(population_, prior.first_mm(), prior.last_mm(), kScreenNodes, Sketch::Detail::kVariance);
  population_ = Population(prior, {bins(observations)}, population_.hypotheses().size(), random);
}

void Fit::update(std::span<const Observation> observations) {
  population_.update(screen_ ? bins(observations) : doubted_points(population_.prior(), observations));
}

bool Fit::gross(std::size_t index, const Observation& observation) const {
  if (slip_of_units(population_.prior(), observation)) return true;
  return screen_ ? screened_out_[index] : population_.gross_share(index) > 0.5;
}

std::vector<Point> Fit::bins(std::span<const Observation> observations) {
  const Prior& prior = population_.prior();
  std::vector<Bin> bins(kMaxPoints);
  screened_out_.assign(observations.size(), false);
  for (std::size_t i = 0; i < observations.size(); ++i) {
    const Observation& observation = observations[i];
    if (!screen_->covers(observation.true_mm)) continue;
    const double along = (observation.true_mm - prior.min_mm) / (prior.max_mm - prior.min_mm);
    Bin& bin = bins[static_cast<std::size_t>(std::clamp(along * (kMaxPoints - 4) + 2, 0.0, kMaxPoints - 1.0))];
    bin.members.push_back(i);
    bin.residuals.push_back(observation.error_mm - screen_->mean(observation.true_mm));
  }

  std::vector<Point> points;
  for (const Bin& bin : bins) {
    // A full bin is judged by its own middle, so that a feature which the rough curve missed is not screened out.
    std::vector<double> reordered = bin.residuals;
    const double middle = reordered.size() >= kFullBin ? boost::math::statistics::median(reordered) : 0;
    Point point{.count = 0};
    double distance_mm = 0;
    for (std::size_t k = 0; k < bin.members.size(); ++k) {
      const auto& [true_mm, error_mm, known_variance, moment] = observations[bin.members[k]];
      const double variance = screen_->variance(true_mm) + screen_->noise_variance(true_mm) + known_variance;
      const double departure = bin.residuals[k] - middle;
      if (departure * departure > kGrossDeviations * kGrossDeviations * variance) {
        screened_out_[bin.members[k]] = true;
        continue;
      }
      point.count += 1;
      point.error_mm += departure;
      point.scatter += departure * departure;
      point.known_variance += known_variance;
      distance_mm += true_mm;
    }
    if (point.count == 0) continue;
    distance_mm /= point.count;
    point.site = prior.site(distance_mm);
    point.scatter -= point.error_mm * point.error_mm / point.count;
    point.error_mm = screen_->mean(distance_mm) + middle + point.error_mm / point.count;
    point.known_variance /= point.count;
    points.push_back(point);
  }
  return points;
}

}  // namespace leadline::planner::curve
