// The prior. Each figure is a broad guess about range sensors in general, and the placements overrule it.

#include "planner/calibration/auto/hypothesis.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace leadline::planner::curve {
namespace {

// Thresholds on a standard normal: 10% of units depart from their type, and half of those share nothing with it.
constexpr double kOddAbove = 1.28;
constexpr double kUnrelatedAbove = 1.64;

/// Fattens a normal's tails, so that a sensor far from the usual is merely unlikely.
double heavy(double normal) { return normal * (1 + 0.03 * normal * normal); }

/// Roughly uniform on (0, 1), given a standard normal.
double uniform(double normal) {
  const double stretched = normal * (0.8 + 0.13 * normal * normal);
  return 0.5 + 0.5 * stretched / std::sqrt(1 + stretched * stretched);
}

/// Zero for about half of all draws, as many parts do not grow with distance.
double growth_power(double normal) { return std::clamp(1.2 * (normal - 0.5), 0.0, 2.5); }

void set_noise(Hypothesis& h, const Coordinates& c, double size_mm) {
  h.noise_power = std::clamp(1.4 + 0.6 * c[kNoisePower], 0.5, 3.5);
  // Some sensors' noise is all floor. Most have little of it.
  const double floor = std::min(1.0, std::exp(-2.3 + 1.6 * c[kNoiseFloor]));
  // `size_mm` is the noise near the middle, where placements measure it best.
  const double far_mm = size_mm / (floor + (1 - floor) * std::exp(-0.6 * h.noise_power));
  h.noise_floor = far_mm * floor;
  h.noise_growth = far_mm * (1 - floor);
}

void set_trend(Hypothesis& h, const Coordinates& c, double typical_mm) {
  const double size_mm = typical_mm * 3.3 * std::exp(1.0 * heavy(c[kTrendSize]));
  h.offset = size_mm * 0.9 * std::exp(0.6 * c[kOffsetSize]);
  h.slope = size_mm * 0.8 * std::exp(0.6 * c[kSlopeSize]);
  h.bend = size_mm * 1.8 * std::exp(0.9 * c[kBendSize]);
  h.bend_power = 2 + 0.6 * std::max(0.0, c[kBendPower]);
}

void set_wander(Hypothesis& h, const Coordinates& c, double typical_mm) {
  if (c[kWanderOn] < 0.05) return;
  const double length = std::clamp(0.3 * std::exp(0.8 * c[kWanderLength]), 0.03, 3.0);
  h.wander = typical_mm * 1.1 * std::sqrt(length / 0.3) * std::exp(0.8 * heavy(c[kWanderSize]));
  h.wander_power = growth_power(c[kWanderPower]);
  if (c[kWanderRoughness] > 0.85) {  // Matérn 1/2: jagged.
    h.wander_rate = 0.5 / length;
  } else if (c[kWanderRoughness] > 0.1) {  // 3/2
    h.wander_rate = std::numbers::sqrt3 / length;
    h.wander_r1 = 1;
  } else {  // 7/2: smooth.
    h.wander_rate = std::sqrt(7.0) / length;
    h.wander_r1 = 1;
    h.wander_r2 = 2.0 / 5;
    h.wander_r3 = 1.0 / 15;
  }
}

void set_ripple(Hypothesis& h, const Coordinates& c, double typical_mm) {
  if (c[kRippleOn] < -0.05) return;
  const double cycles = std::clamp(2.8 * std::exp(0.6 * c[kRippleFrequency]), 0.5, 20.0);
  h.ripple = typical_mm * 1.1 * std::exp(0.8 * heavy(c[kRippleSize]));
  h.ripple_harmonic = h.ripple * std::min(1.0, 0.15 * std::exp(0.9 * c[kRippleHarmonic]));
  h.ripple_radians = 2 * std::numbers::pi * cycles;
  h.ripple_decay = std::clamp(c[kRippleDecay] - 0.3, 0.0, 2.0) * cycles / 3;
  h.ripple_power = growth_power(c[kRipplePower] - 0.4);
}

void set_feature(Hypothesis& h, const Coordinates& c, double typical_mm) {
  if (std::abs(c[kFeatureKind]) < 1.2) return;
  const double size_mm = typical_mm * 4 * std::exp(0.8 * heavy(c[kFeatureSize]));
  h.feature_along = uniform(c[kFeaturePlace]);
  if (c[kFeatureKind] > 0) {
    // A bump that lies at an end is the error's climb toward the sensor's near or far limit.
    h.bump = size_mm;
    h.feature_along = std::clamp(2 * h.feature_along - 0.6, 0.0, 1.0);
    h.bump_sharpness = 7 * std::exp(0.5 * c[kFeatureWidth]);
  } else if (c[kFeatureWidth] > 0) {
    h.step = size_mm;
  } else {
    h.kink = 3 * size_mm;
  }
}

}  // namespace

Site Prior::site(double distance_mm) const {
  Site site;
  site.depth = distance_mm / max_mm;
  site.log_depth = std::log(std::clamp(site.depth, 1e-4, 1e2));
  // Bounded, so that the wander's exponentials cannot overflow.
  site.along = std::clamp((distance_mm - min_mm) / (max_mm - min_mm), -2.0, 3.0);
  if (shared.empty()) return site;
  const auto last = static_cast<double>(shared.size() - 1);
  const double position = std::clamp((distance_mm - first_mm()) / (last_mm() - first_mm()), 0.0, 1.0) * last;
  const double below = std::min(std::floor(position), last - 1);
  const SharedValue* pair = &shared[static_cast<std::size_t>(below)];
  site.shared.error_mm = std::lerp(pair[0].error_mm, pair[1].error_mm, position - below);
  for (std::size_t k = 0; k < kSharedRank; ++k) {
    site.shared.factor[k] = std::lerp(pair[0].factor[k], pair[1].factor[k], position - below);
  }
  return site;
}

bool Prior::odd(const Coordinates& coordinates) const { return may_be_odd && coordinates[kKinship] > kOddAbove; }

double Prior::change_kinship(Coordinates& coordinates, double kinship) const {
  const bool was_odd = odd(coordinates);
  coordinates[kKinship] = kinship;
  if (odd(coordinates) == was_odd) return 0;
  double squares = 0;
  double stretch = 1;
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    if (i == kKinship) continue;
    const double before = coordinates[i];
    coordinates[i] = was_odd ? (before - centre[i]) / spread[i] : centre[i] + spread[i] * before;
    squares += before * before - coordinates[i] * coordinates[i];
    stretch *= was_odd ? 1 / spread[i] : spread[i];
  }
  return squares / 2 + std::log(stretch);
}

Hypothesis Prior::hypothesis(const Coordinates& coordinates) const {
  Hypothesis h;
  Coordinates c = coordinates;
  if (!shared.empty() && !odd(coordinates)) {
    for (std::size_t i = 0; i < c.size(); ++i) c[i] = centre[i] + spread[i] * c[i];
  }
  if (!shared.empty() && !(may_be_odd && coordinates[kKinship] > kUnrelatedAbove)) {
    h.shared = 1;
    h.shared_gain = 0.12 * std::exp(0.9 * c[kGainSize]);
  }
  // Noise is about a thousandth of the range, give or take a factor of 20. A noisy sensor tends to be further off, too.
  const double noisiness = 1.3 * heavy(c[kNoiseSize]);
  const double usual_mm = 1.4e-3 * max_mm;
  const double typical_mm = usual_mm * std::exp(0.6 * noisiness);
  set_noise(h, c, usual_mm * (std::exp(noisiness) + 1e-4));
  set_trend(h, c, usual_mm * std::exp(0.9 * noisiness));
  set_wander(h, c, typical_mm);
  set_ripple(h, c, usual_mm * std::exp(0.5 * noisiness));
  set_feature(h, c, typical_mm);
  return h;
}

}  // namespace leadline::planner::curve
