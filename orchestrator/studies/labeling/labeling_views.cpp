// What a labeling study shows of its items and its model.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "orchestrator/api/files.hpp"
#include "orchestrator/studies/labeling/labeling_study.hpp"
#include "orchestrator/formats/model_file.hpp"
#include "orchestrator/present/report/study_reports.hpp"
#include "orchestrator/formats/table/csv_writer.hpp"
#include "orchestrator/formats/table/spelling.hpp"
#include "planner/assessment/conformal.hpp"

namespace leadline {
namespace {

constexpr std::size_t kMaxPictureBytes = std::size_t{64} << 20;
constexpr std::size_t kItemsForMap = 2000;

/// Only pictures are served: the pool's folder may hold the lab file and its tokens too.
const char* picture_type(const std::filesystem::path& file) {
  static const std::map<std::string, const char*> kTypes = {{".png", "image/png"},
                                                            {".jpg", "image/jpeg"},
                                                            {".jpeg", "image/jpeg"},
                                                            {".gif", "image/gif"},
                                                            {".bmp", "image/bmp"},
                                                            {".webp", "image/webp"},
                                                            {".tif", "image/tiff"},
                                                            {".tiff", "image/tiff"},
                                                            {".pgm", "image/x-portable-graymap"},
                                                            {".ppm", "image/x-portable-pixmap"}};
  const auto found = kTypes.find(fold_case(file.extension().string()));
  if (found == kTypes.end()) throw forbidden(fmt::format("{} is not a picture.", file.filename().string()));
  return found->second;
}

/// One feature's values over an even subset of the pool, sorted, and never empty.
std::vector<float> sorted_values(const StudyPool& pool, std::size_t feature) {
  std::vector<float> values;
  for (std::size_t item = 0; item < pool.size(); item += 1 + pool.size() / kItemsForMap) {
    if (const float value = pool.features(item)[feature]; !std::isnan(value)) values.push_back(value);
  }
  if (values.empty()) values.push_back(0);
  std::ranges::sort(values);
  return values;
}

struct MapAxis {
  MapAxis(const StudyPool& pool, const Fields& arguments, const char* key, std::size_t size) {
    const std::vector<std::string_view> names(pool.feature_names().begin(), pool.feature_names().end());
    const std::string name = arguments.name(key);
    feature = std::ranges::find(names, name) - names.begin();
    if (feature == names.size())
      throw std::invalid_argument(fmt::format("`{}` is not a feature; {}", key, suggest(name, names)));
    const std::vector<float> sorted = sorted_values(pool, feature);
    const float margin = sorted.front() == sorted.back() ? 1 : 0;
    for (std::size_t i = 0; i < size; ++i) {
      values.push_back(std::lerp(sorted.front() - margin, sorted.back() + margin,
                                 static_cast<float>(i) / static_cast<float>(size - 1)));
    }
  }

  std::size_t feature = 0;
  std::vector<float> values;
};

}  // namespace

void LabelingStudy::add_to_request(const db::Entry& asked, bool guess, Json& json) {
  const std::size_t item = pool_.require(asked.item);
  const std::span<const float> values = pool_.features(item);
  json["item"] = asked.item;
  Json& features = json["features"];
  for (std::size_t i = 0; i < values.size(); ++i) {
    features[pool_.feature_names()[i]] = std::isnan(values[i]) ? Json() : Json(as_written(values[i]));
  }
  if (!pool_.object(item).empty()) json["object"] = pool_.object(item);
  if (pool_.has_picture(item)) json["picture"] = true;
  if (const auto grasp = pool_.grasp(item); !grasp.empty()) {
    json["grasp"] = {{"x", grasp[0]}, {"y", grasp[1]}, {"angle_deg", grasp[2]}, {"width", grasp[3]}};
  }
  if (guess) json["probabilities"] = learner().probabilities(values);
}

void LabelingStudy::add_to_sample(const Sample& sample, Json& json) {
  json["item"] = sample.told->item;
  if (sample.told->is_answer()) json["label"] = sample.told->label;
}

Reply LabelingStudy::picture(const Call& call) {
  const std::filesystem::path file = pool_.picture(pool_.require(Fields(call.arguments, "", {"item"}).name("item")));
  const char* type = picture_type(file);
  return {.file = read_file(file, kMaxPictureBytes), .content_type = type};
}

Json LabelingStudy::predict(const Call& call) {
  const Fields arguments(call.arguments, "", {"features"});
  planner::Learner& model = learner();
  const planner::Predictions predictions = model.predict(encode_rows(*pool_.schema(), arguments.required("features")));
  Json reply = describe_predictions(predictions, spec_.classes());

  const ScoredItems scored = scored_items();
  const planner::ClassPredictions unseen = scored.current();
  if (unseen.rows() < planner::conformal_rows_needed(kConformalAlpha)) return reply;
  const double threshold = planner::conformal_threshold(planner::class_set_scores(unseen), kConformalAlpha);
  Json sets = Json::array();
  for (const Json& row : reply["probabilities"]) {
    Json& names = sets.emplace_back(Json::array());
    for (const int index : planner::class_set(row.get<std::vector<double>>(), threshold))
      names.push_back(spec_.classes()[index]);
  }
  reply["conformal"] = {{"alpha", kConformalAlpha}, {"samples", unseen.rows()}, {"sets", std::move(sets)}};
  return reply;
}

Json LabelingStudy::map(const Call& call) {
  const Fields arguments(call.arguments, "", {"x", "y", "class", "size"});
  planner::Learner& model = learner();
  const std::size_t size = arguments.whole("size", 2, 200, 40);
  const std::optional<int> shown = match_class(spec_.classes(), arguments.name("class", spec_.classes().back()));
  if (!shown) arguments.reject("class", "is not one of the study's classes");
  const MapAxis x(pool_, arguments, "x", size);
  const MapAxis y(pool_, arguments, "y", size);

  std::vector<float> row(pool_.feature_names().size());
  for (std::size_t feature = 0; feature < row.size(); ++feature) {
    const std::vector<float> values = sorted_values(pool_, feature);
    row[feature] = values[values.size() / 2];
  }
  std::vector<float> rows;
  for (std::size_t cell = 0; cell < size * size; ++cell) {
    row[y.feature] = y.values[cell / size];
    row[x.feature] = x.values[cell % size];
    rows.insert(rows.end(), row.begin(), row.end());
  }
  const planner::Predictions predictions = model.predict(rows);

  Json reply = {{"x", x.values}, {"y", y.values}};
  for (std::size_t cell = 0; cell < size * size; ++cell) {
    reply["probability"][cell / size].push_back(predictions.probabilities[cell * spec_.planner.classes + *shown]);
    reply["epistemic"][cell / size].push_back(predictions.epistemic[cell]);
    reply["aleatoric"][cell / size].push_back(predictions.aleatoric[cell]);
  }
  Json& points = reply["points"] = {{"x", Json::array()}, {"y", Json::array()}, {"label", Json::array()}};
  for (const auto& [item, label] : ledger_.labels()) {
    const std::span<const float> values = pool_.features(item);
    if (std::isnan(values[x.feature]) || std::isnan(values[y.feature])) continue;
    points["x"].push_back(values[x.feature]);
    points["y"].push_back(values[y.feature]);
    points["label"].push_back(spec_.classes()[label]);
  }
  return reply;
}

std::string LabelingStudy::samples_csv() const {
  CsvWriter csv(
      {"item", "label", "vote", "sample", "request", "purpose", "rule", "score", "samples_seen", "by", "robot", "at"});
  for (const Sample& sample : log().samples()) {
    if (!sample.counts()) continue;
    const db::Entry& told = *sample.told;
    const std::optional<int> agreed = ledger_.label(pool_.require(told.item));
    csv.text(told.item).text(agreed ? spec_.classes()[*agreed] : "").text(told.label).integer(told.sample);
    if (told.request != 0) {
      const db::Entry& asked = *log().request(told.request).asked;
      csv.integer(told.request)
          .text(told.purpose)
          .text(asked.rule)
          .number(asked.score.value_or(NAN))
          .integer(asked.samples_seen);
    } else {
      csv.text("").text(told.purpose).text("").text("").text("");
    }
    csv.text(told.who).integer(told.robot ? 1 : 0).text(format_time(told.at)).end_row();
  }
  return csv.take();
}

std::string LabelingStudy::predictions_csv() {
  const ScoredItems scored = scored_items();
  const planner::ClassPredictions unseen = scored.current();
  if (unseen.rows() == 0) {
    throw conflict("The study has no uniformly drawn labels yet; label more, or import a held-out table.");
  }
  std::vector<std::string> columns{"label"};
  for (const std::string& name : spec_.classes()) columns.push_back("probability_" + name);
  CsvWriter csv(columns);
  for (std::size_t row = 0; row < unseen.rows(); ++row) {
    csv.text(spec_.classes()[unseen.labels[row]]);
    for (const double probability : unseen.row(row)) csv.number(probability);
    csv.end_row();
  }
  return csv.take();
}

Reply LabelingStudy::export_file(const std::string& format) {
  if (format == "predictions") return {.file = predictions_csv(), .content_type = "text/csv; charset=utf-8"};
  if (format == "samples") return {.file = samples_csv(), .content_type = "text/csv; charset=utf-8"};
  if (format != "model")
    throw std::invalid_argument("A labeling study exports its `samples`, `predictions` or `model`.");
  planner::SavedClassifier saved = learner().save();
  return {.file = model_json({row().name, spec_.classes(), *pool_.schema(), std::move(saved)}),
          .content_type = kJsonFile};
}

std::string LabelingStudy::render_report(const Json& details) const { return campaign_report(details); }

}  // namespace leadline
