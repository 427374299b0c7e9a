#include "orchestrator/tools/assessment/saved_fit.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "orchestrator/api/files.hpp"
#include "orchestrator/formats/stored_format.hpp"
#include "orchestrator/formats/table/csv_writer.hpp"
#include "orchestrator/formats/table/spelling.hpp"
#include "planner/assessment/temperature.hpp"

namespace leadline {
namespace {

constexpr StoredFormat kFitFormat{"leadline-assessment", 1, "write one with `leadline assess --save`"};
constexpr std::size_t kMaxFitBytes = std::size_t{16} << 20;

/// NaN, which leaves a cell empty, for an infinite end.
double finite_end(double end) { return std::isfinite(end) ? end : NAN; }

}  // namespace

api::Document fit_document(const SavedFit& fit) { return kFitFormat.write(fit); }

SavedFit load_fit(const std::filesystem::path& path) {
  return kFitFormat.read<SavedFit>({read_file(path, kMaxFitBytes)}, path.string(), [](SavedFit fit) {
    const auto [classes, temperature] = fit.classifier.value_or(ClassifierFit());
    if (fit.score == ScoreKind::kClassSet && (classes.size() < 2 || temperature < planner::kLowestTemperature / 2)) {
      throw std::invalid_argument("it needs two classes and a temperature of at least 0.01");
    }
    return fit;
  });
}

AppliedFit::AppliedFit(const SavedFit& fit, const Table& table) : threshold_(fit.threshold) {
  const auto [classes, temperature] = fit.classifier.value_or(ClassifierFit());
  PredictionOptions options{.score = fit.score, .needs_truth = false};
  if (classes.size() == 2 && classes[0] == "not " + classes[1]) options.positive = classes[1];
  predictions_ = read_predictions(table, options);
  if (!std::ranges::is_permutation(predictions_.classes, classes)) {
    table.fail(fmt::format("its classes are {}, and the fit's are {}; apply a fit to the model that it came from.",
                           quote_list(predictions_.classes), quote_list(classes)));
  }
  scaled_ = predictions_.probabilities;
  if (predictions_.has_classes()) planner::apply_temperature(scaled_, classes.size(), temperature);
  const std::optional<std::size_t> id = table.find("id");
  for (Rows row = table.rows(); row.next();) {
    lines_.push_back(row.line());
    if (id) ids_.emplace_back(trim_cell(row.text(*id)));
  }
}

/// From the model's own probabilities, as the threshold was.
std::vector<std::string> AppliedFit::set_of(std::size_t row) const {
  std::vector<std::string> names;
  for (const int label : planner::class_set(predictions_.class_predictions().row(row), threshold_)) {
    names.push_back(predictions_.classes[label]);
  }
  return names;
}

AppliedFit::Summary AppliedFit::summary() const {
  const std::vector<double> scores = predictions_.scores();
  if (scores.empty()) return {lines_.size()};
  const auto covered = std::ranges::count_if(scores, [&](double score) { return score <= threshold_; });
  return {lines_.size(), planner::proportion(covered, scores.size()).value};
}

AppliedFit::Columns AppliedFit::columns() const {
  const auto each_row = [&](const auto& value_of) {
    std::vector<decltype(value_of(0))> values(lines_.size());
    for (std::size_t row = 0; row < values.size(); ++row) values[row] = value_of(row);
    return values;
  };
  Columns columns;
  if (!ids_.empty()) columns.id = ids_;
  if (predictions_.has_classes()) {
    const planner::ClassPredictions scaled{scaled_, {}, predictions_.classes.size()};
    columns.classes = predictions_.classes;
    columns.probabilities =
        each_row([&](std::size_t row) { return std::vector(scaled.row(row).begin(), scaled.row(row).end()); });
    columns.sets = each_row([&](std::size_t row) { return set_of(row); });
  } else {
    columns.lower = each_row([&](std::size_t row) { return predictions_.bands[row].widened(threshold_).lower; });
    columns.upper = each_row([&](std::size_t row) { return predictions_.bands[row].widened(threshold_).upper; });
  }
  return columns;
}

std::string AppliedFit::csv() const {
  const std::size_t classes = predictions_.classes.size();
  const std::size_t first_class = predictions_.lone_column ? 1 : 0;
  std::vector<std::string> columns{ids_.empty() ? "line" : "id"};
  for (std::size_t k = first_class; k < classes; ++k) {
    columns.push_back(predictions_.lone_column ? "probability" : "probability_" + predictions_.classes[k]);
  }
  if (predictions_.has_classes()) {
    columns.emplace_back("set");
  } else {
    columns.insert(columns.end(), {"lower", "upper"});
  }
  CsvWriter csv(columns);
  for (std::size_t row = 0; row < lines_.size(); ++row) {
    csv.text(ids_.empty() ? std::to_string(lines_[row]) : ids_[row]);
    for (std::size_t k = first_class; k < classes; ++k) csv.number(scaled_[row * classes + k]);
    if (predictions_.has_classes()) {
      csv.text(fmt::format("{}", fmt::join(set_of(row), "|")));
    } else {
      const planner::Band band = predictions_.bands[row].widened(threshold_);
      csv.number(finite_end(band.lower)).number(finite_end(band.upper));
    }
    csv.end_row();
  }
  return csv.take();
}

}  // namespace leadline
