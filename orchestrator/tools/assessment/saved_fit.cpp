#include "orchestrator/tools/assessment/saved_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "orchestrator/tools/assessment/coverage.hpp"
#include "orchestrator/api/checks.hpp"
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

std::string fit_json(const SavedFit& fit) {
  Json json = kFitFormat.stamp();
  json.update({{"score", kScoreNames[static_cast<int>(fit.score)]},
               {"alpha", fit.alpha},
               {"threshold", threshold_json(fit.threshold)},
               {"rows", fit.rows}});
  if (fit.score == ScoreKind::kClassSet) json.update({{"classes", fit.classes}, {"temperature", fit.temperature}});
  return json.dump(2) + "\n";
}

SavedFit load_fit(const std::filesystem::path& path) {
  SavedFit fit;
  kFitFormat.read(parse_json(read_file(path, kMaxFitBytes), path.string()), path.string(), [&](const Json& json) {
    const Json& threshold = json.at("threshold");
    fit = {score_kind(json.at("score").get<std::string>()), json.at("alpha"),
           threshold.is_null() ? std::numeric_limits<double>::infinity() : threshold.get<double>(), json.at("rows")};
    if (fit.score != ScoreKind::kClassSet) return;
    fit.classes = json.at("classes");
    fit.temperature = json.at("temperature");
    if (fit.classes.size() < 2 || fit.temperature < planner::kLowestTemperature / 2) {
      throw std::invalid_argument("it needs two classes and a temperature of at least 0.01");
    }
  });
  return fit;
}

AppliedFit::AppliedFit(const SavedFit& fit, const Table& table) : threshold_(fit.threshold) {
  PredictionOptions options{.score = fit.score, .needs_truth = false};
  if (fit.classes.size() == 2 && fit.classes[0] == "not " + fit.classes[1]) options.positive = fit.classes[1];
  predictions_ = read_predictions(table, options);
  if (!std::ranges::is_permutation(predictions_.classes, fit.classes)) {
    table.fail(fmt::format("its classes are {}, and the fit's are {}; apply a fit to the model that it came from.",
                           quote_list(predictions_.classes), quote_list(fit.classes)));
  }
  scaled_ = predictions_.probabilities;
  if (predictions_.has_classes()) planner::apply_temperature(scaled_, fit.classes.size(), fit.temperature);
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

Json AppliedFit::summary() const {
  Json json = {{"rows", lines_.size()}};
  if (const std::vector<double> scores = predictions_.scores(); !scores.empty()) {
    const auto covered = std::ranges::count_if(scores, [&](double score) { return score <= threshold_; });
    json["coverage"] = planner::proportion(covered, scores.size()).value;
  }
  return json;
}

Json AppliedFit::json() const {
  Json json = summary();
  if (!ids_.empty()) json["id"] = ids_;
  if (predictions_.has_classes()) json["classes"] = predictions_.classes;
  const planner::ClassPredictions scaled{scaled_, {}, predictions_.classes.size()};
  for (std::size_t row = 0; row < lines_.size(); ++row) {
    if (predictions_.has_classes()) {
      json["probabilities"].push_back(Json::array_t(scaled.row(row).begin(), scaled.row(row).end()));
      json["sets"].push_back(set_of(row));
    } else {
      const planner::Band band = predictions_.bands[row].widened(threshold_);
      json["lower"].push_back(finite_end(band.lower));
      json["upper"].push_back(finite_end(band.upper));
    }
  }
  return json;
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
