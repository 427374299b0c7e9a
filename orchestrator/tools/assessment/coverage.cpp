#include "orchestrator/tools/assessment/coverage.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include <fmt/core.h>

#include "orchestrator/formats/table/spelling.hpp"
#include "planner/assessment/adaptive.hpp"

namespace leadline {
namespace {

constexpr std::size_t kCoverageBands = 5;
constexpr std::size_t kMostCoverageGroups = 256;
constexpr std::size_t kStreamStretches = 40;

struct CoverageGroups {
  std::string by;
  std::vector<std::string> names;
  std::vector<int> of_row;
};

/// Bands with about as many rows each, or each value where there are few. Equal values stay together.
CoverageGroups group_numbers(std::string by, const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  std::vector<double> starts;
  for (auto at = sorted.begin(); at != sorted.end() && starts.size() <= 2 * kCoverageBands;
       at = std::upper_bound(at, sorted.end(), *at)) {
    starts.push_back(*at);
  }
  if (starts.size() > 2 * kCoverageBands) {
    starts.resize(kCoverageBands);
    for (std::size_t band = 0; band < starts.size(); ++band)
      starts[band] = sorted[band * sorted.size() / starts.size()];
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  }
  CoverageGroups groups{std::move(by)};
  for (std::size_t band = 0; band < starts.size(); ++band) {
    const double last =
        band + 1 < starts.size() ? *(std::ranges::lower_bound(sorted, starts[band + 1]) - 1) : sorted.back();
    groups.names.push_back(last == starts[band] ? fmt::format("{:.10g}", last)
                                                : fmt::format("{:.5g} to {:.5g}", starts[band], last));
  }
  for (const double value : values) {
    groups.of_row.push_back(static_cast<int>(std::ranges::upper_bound(starts, value) - starts.begin()) - 1);
  }
  return groups;
}

/// Nothing unless every row holds a number there.
std::optional<CoverageGroups> group_number_column(const Table& table, std::size_t column) {
  std::vector<double> values;
  for (Rows row = table.rows(); row.next();) {
    if (std::isnan(values.emplace_back(row.try_number(column).value_or(NAN)))) return std::nullopt;
  }
  return group_numbers(table.columns()[column], values);
}

CoverageGroups group_column(const Table& table, std::size_t column) {
  if (auto bands = group_number_column(table, column)) return std::move(*bands);
  CoverageGroups groups{table.columns()[column]};
  std::map<std::string, int> numbers;
  for (Rows row = table.rows(); row.next();) {
    const auto [place, fresh] = numbers.emplace(trim_cell(row.text(column)), groups.names.size());
    if (fresh) groups.names.push_back(place->first.empty() ? "(empty)" : place->first);
    if (groups.names.size() > kMostCoverageGroups) {
      row.fail(
          column,
          fmt::format(
              "coverage can be shown by a number in every row, or by up to {} names; choose another column with --by.",
              kMostCoverageGroups));
    }
    groups.of_row.push_back(place->second);
  }
  return groups;
}

CoverageGroups group_for_coverage(const Table& table, const PredictionTable& predictions, const std::string& by) {
  if (!by.empty()) return group_column(table, table.require(by));
  if (predictions.has_classes()) return {"class", predictions.classes, predictions.labels};
  for (const char* name : {"distance_mm", "distance"}) {
    const auto column = table.find(name);
    if (auto bands = column ? group_number_column(table, *column) : std::nullopt) return std::move(*bands);
  }
  std::vector<double> centres(predictions.rows());
  std::ranges::transform(predictions.bands, centres.begin(),
                         [](const auto& band) { return (band.lower + band.upper) / 2; });
  return group_numbers("prediction", centres);
}

}  // namespace

GroupedCoverage coverage_by_group(const Table& table, const PredictionTable& predictions, const std::string& by,
                                  std::span<const double> scores, double threshold) {
  const CoverageGroups groups = group_for_coverage(table, predictions, by);
  std::vector<std::size_t> rows(groups.names.size());
  std::vector<std::size_t> covered(groups.names.size());
  for (std::size_t row = 0; row < scores.size(); ++row) {
    ++rows[groups.of_row[row]];
    covered[groups.of_row[row]] += scores[row] <= threshold ? 1 : 0;
  }
  GroupedCoverage coverage{groups.by};
  for (std::size_t group = 0; group < rows.size(); ++group) {
    if (rows[group] == 0) continue;
    const planner::Proportion share = planner::proportion(covered[group], rows[group]);
    coverage.groups.push_back({groups.names[group], share.trials, share.value, share.lower, share.upper});
  }
  return coverage;
}

StreamCoverage coverage_along_stream(std::span<const double> scores, double alpha, const AdaptiveOptions& options) {
  planner::AdaptiveConformal stream(alpha, options.gamma, options.window);
  const std::size_t start = std::min(options.window, scores.size() / 2);
  const double fixed =
      planner::conformal_threshold({scores.begin(), scores.begin() + static_cast<std::ptrdiff_t>(start)}, alpha);
  for (const double score : scores.first(start)) stream.observe(score);

  const std::size_t rows = scores.size() - start;
  const std::size_t stretches = std::clamp<std::size_t>(rows / 50, 1, kStreamStretches);
  StreamCoverage::Course course;
  std::size_t covered = 0;
  std::size_t fixed_covered = 0;
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    const std::size_t first = start + stretch * rows / stretches;
    const std::size_t end = start + (stretch + 1) * rows / stretches;
    std::size_t here = 0;
    std::size_t fixed_here = 0;
    for (const double score : scores.subspan(first, end - first)) {
      here += stream.observe(score) ? 1 : 0;
      fixed_here += score <= fixed ? 1 : 0;
    }
    course.row.push_back(end);
    course.coverage.push_back(planner::proportion(here, end - first).value);
    course.fixed_coverage.push_back(planner::proportion(fixed_here, end - first).value);
    covered += here;
    fixed_covered += fixed_here;
  }
  return {.gamma = options.gamma,
          .window = options.window,
          .first_rows = start,
          .coverage = planner::proportion(covered, rows).value,
          .fixed_coverage = planner::proportion(fixed_covered, rows).value,
          .next_alpha = stream.alpha(),
          // Minus infinity would be stored as null, which reads back as plus infinity.
          .next_threshold = std::max(stream.threshold(), std::numeric_limits<double>::lowest()),
          .course = std::move(course)};
}

}  // namespace leadline
