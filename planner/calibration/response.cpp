#include "planner/calibration/response.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include <boost/math/statistics/univariate_statistics.hpp>
#include <fmt/format.h>

namespace leadline::planner {
namespace {

using Kind = ResponseFault::Kind;

struct Witness {
  double true_mm;
  double reading_mm;
  std::size_t index;
};
using Witnesses = std::span<const Witness>;

/// The placements in the range, by distance. Of many, the newest and an even selection of the others.
std::vector<Witness> witnesses_of(const Situation& now) {
  constexpr std::size_t kEnough = 64;
  const std::size_t count = now.placements.size();
  // A board that was asked for at an end stands a little to either side of it.
  const double slack_mm = now.options.margin_mm() / 2;
  const DistanceSpan range{now.options.min_mm - slack_mm, now.options.max_mm + slack_mm};
  std::vector<Witness> witnesses;
  for (std::size_t i = 0; i < count; i += std::clamp<std::size_t>((count - i) / 8, 1, 1 + count / kEnough)) {
    const Placement& placement = now.placements[i];
    if (!range.contains(placement.true_mm) || contains(now.options.unreachable, placement.true_mm)) continue;
    witnesses.push_back({placement.true_mm, placement.reading_mm, i});
  }
  std::ranges::stable_sort(witnesses, {}, &Witness::true_mm);
  return witnesses;
}

DistanceSpan extent(Witnesses run) { return {run.front().true_mm, run.back().true_mm}; }

/// Whether some placement lies in the middle half of the run. Without one, a single slip could fake a slope.
bool has_middle(Witnesses run) {
  const DistanceSpan span = extent(run);
  return std::ranges::any_of(
      run, [&](const Witness& w) { return std::abs(w.true_mm - span.middle_mm()) <= span.width_mm() / 4; });
}

/// How many slips it would take to make a working camera's readings as flat as these: all but the largest group of
/// placements that lie within `close_mm` of each other.
std::size_t slips_to_fake(Witnesses run, double close_mm) {
  std::size_t largest = 0;
  for (std::size_t first = 0, last = 0; last < run.size(); ++last) {
    while (run[last].true_mm - run[first].true_mm > close_mm) ++first;
    largest = std::max(largest, last + 1 - first);
  }
  return run.size() - largest;
}

std::optional<ResponseFault> wrong_scale(Witnesses all, const CalibrationOptions& options) {
  using boost::math::statistics::median;
  const ResponseOptions& limits = options.response;
  const DistanceSpan span = extent(all);
  if (span.width_mm() < limits.sure_width * options.width_mm()) return std::nullopt;
  // Theil's line: each of the nearer half is paired with one of the farther.
  std::vector<double> values;
  for (std::size_t near = 0, far = all.size() / 2; far < all.size(); ++near, ++far) {
    const double run_mm = all[far].true_mm - all[near].true_mm;
    if (run_mm > options.margin_mm()) values.push_back((all[far].reading_mm - all[near].reading_mm) / run_mm);
  }
  if (values.empty()) return std::nullopt;
  const double slope = median(values);
  if (slope >= 1 / limits.widest_scale && slope <= limits.widest_scale) return std::nullopt;
  values.clear();
  for (const Witness& w : all) values.push_back(w.reading_mm - slope * w.true_mm);
  const double intercept_mm = median(values);
  std::vector<Witness> on_line;
  std::ranges::copy_if(all, std::back_inserter(on_line), [&](const Witness& w) {
    return std::abs(w.reading_mm - slope * w.true_mm - intercept_mm) <
           limits.line_scatter * std::abs(slope) * span.width_mm();
  });
  if (on_line.size() < std::max(limits.witnesses, all.size() * 4 / 5) || !has_middle(on_line)) return std::nullopt;
  return ResponseFault{.kind = Kind::kWrongScale, .where = span, .everywhere = true, .slope = slope};
}

double noise_near_mm(const Situation& now, double distance_mm) {
  const auto candidate = std::lower_bound(now.candidates_mm.begin(), now.candidates_mm.end() - 1, distance_mm);
  return std::sqrt(now.model.variances(now.candidates_mm).aleatoric[candidate - now.candidates_mm.begin()]);
}

/// Of the runs of neighbours whose readings are flat, the one that is so by the widest margin.
std::optional<ResponseFault> flat_stretch(Witnesses all, const Situation& now) {
  const ResponseOptions& limits = now.options.response;
  std::optional<ResponseFault> flattest;
  double best_slack_mm = 0;
  for (std::size_t first = 0; first < all.size(); ++first) {
    DistanceSpan readings{all[first].reading_mm, all[first].reading_mm};
    for (std::size_t last = first + 1; last < all.size(); ++last) {
      readings = {std::min(readings.min_mm, all[last].reading_mm), std::max(readings.max_mm, all[last].reading_mm)};
      const Witnesses run = all.subspan(first, last + 1 - first);
      const DistanceSpan span = extent(run);
      const double slack_mm = limits.flat_rise * span.width_mm() - readings.width_mm();
      if (slack_mm <= best_slack_mm || run.size() < limits.witnesses || span.width_mm() < now.options.margin_mm() ||
          !has_middle(run))
        continue;
      if (slips_to_fake(run, limits.flat_rise * span.width_mm()) + 1 < limits.witnesses) continue;
      if (span.width_mm() < limits.sure_width * now.options.width_mm() &&
          span.width_mm() < limits.flat_deviations * noise_near_mm(now, span.middle_mm())) {
        continue;
      }
      flattest = {.kind = Kind::kFlat,
                  .where = span,
                  .everywhere = run.size() == all.size(),
                  .reading_mm = run[run.size() / 2].reading_mm};
      best_slack_mm = slack_mm;
    }
  }
  return flattest;
}

/// Among very many placements, a few slips lie side by side by chance. Inside the range they must therefore fill a gap.
std::optional<ResponseFault> erratic_stretch(Witnesses all, const Situation& now) {
  const auto suspect = [&](const Witness& w) { return now.suspect(w.index); };
  for (auto first = all.begin(); (first = std::find_if(first, all.end(), suspect)) != all.end();) {
    const auto end = std::find_if_not(first, all.end(), suspect);
    const Witnesses run(first, end);
    const bool inside = first != all.begin() && end != all.end();
    if (run.size() >= now.options.response.witnesses &&
        (!inside || overlap_mm(extent(run), now.coverage.unmeasured) > 0)) {
      return ResponseFault{.kind = Kind::kErratic, .where = extent(run), .everywhere = run.size() == all.size()};
    }
    first = end;
  }
  return std::nullopt;
}

}  // namespace

std::string ResponseFault::description() const {
  if (kind == Kind::kWrongScale) {
    constexpr std::array<std::pair<double, std::string_view>, 4> kUnits{
        {{10, "centimetres"}, {25.4, "inches"}, {304.8, "feet"}, {1000, "metres"}}};
    const auto unit =
        std::ranges::find_if(kUnits, [&](const auto& known) { return std::abs(known.first * slope - 1) < 0.1; });
    return fmt::format(
        "The readings do not follow the distance: they change by {:.3g} for each mm{}, so check the unit of the "
        "readings and of the true distances, and calibrate again",
        slope, unit == kUnits.end() ? "" : fmt::format(", as if they were in {}", unit->second));
  }
  return fmt::format(
      "The readings do not follow the distance from {:.0f} to {:.0f} mm, where they {}: {}", where.min_mm, where.max_mm,
      kind == Kind::kFlat ? fmt::format("stay near {:.0f} mm", reading_mm) : "fit no curve",
      everywhere ? "check that the camera is not frozen and reads the board, not what is behind it, and calibrate again"
                 : "check that the camera reads the board there, or amend the range to leave those distances out");
}

std::optional<ResponseFault> find_response_fault(const Situation& situation) {
  const std::vector<Witness> all = witnesses_of(situation);
  if (all.size() < situation.options.response.witnesses) return std::nullopt;
  if (const auto fault = wrong_scale(all, situation.options)) return fault;
  if (const auto fault = flat_stretch(all, situation)) return fault;
  // A burst of slips looks the same until it is over, which only a study that must vouch for every distance minds.
  return situation.options.has_tolerance() ? erratic_stretch(all, situation) : std::nullopt;
}

}  // namespace leadline::planner
