#include "planner/labeling/workload.hpp"

#include <algorithm>
#include <cmath>

#include "planner/labeling/rules.hpp"

// Times are in microseconds of one core with AVX2, measured for whichever model is the slowest at each term.
namespace leadline::planner {
namespace {

constexpr double kTimeAllowed = 4e6;
constexpr double kBytesAllowed = 200e6;

double time_for_row(const Workload& load) {
  const auto labels = static_cast<double>(load.labels);
  const auto features = static_cast<double>(load.features);
  const double members = 8 + 0.6 * static_cast<double>(load.options.classes) + 0.045 * features;
  const double deep_trees = 0.08 * std::sqrt(labels);
  const double nearest_label = 4.5e-5 * labels * features;
  return members + deep_trees + nearest_label;
}

/// Each pick of a batch scores the shortlist again, and the shortlist grows with the batch.
double time_for_picks(const Workload& load, std::size_t count) {
  const auto classes = static_cast<double>(load.options.classes);
  const double shortlist = 128 + 2 * static_cast<double>(count);
  const double targets = load.options.rule == "epig" ? 0.002 * std::max(16 * classes * classes, 4096.0) : 0;
  const double joint = labeling_rule(load.options.rule).joint ? (classes - 1) * (0.8 * shortlist + 500) : 0;
  const double spacing = 0.1 + 2e-4 * static_cast<double>(load.features);
  return shortlist * (time_for_row(load) + targets) + static_cast<double>(count) * (shortlist * spacing + joint);
}

}  // namespace

std::size_t Workload::max_rows() const {
  // With what a caller needs to parse a row and to write its prediction as text.
  const auto bytes_for_row = static_cast<double>(500 + 25 * features + 60 * options.classes);
  return static_cast<std::size_t>(
      std::max(1.0, std::min(kTimeAllowed / time_for_row(*this), kBytesAllowed / bytes_for_row)));
}

std::size_t Workload::max_picks() const {
  std::size_t count = kMostPicks;
  while (count > 1 && time_for_picks(*this, count) > kTimeAllowed) --count;
  return count;
}

}  // namespace leadline::planner
