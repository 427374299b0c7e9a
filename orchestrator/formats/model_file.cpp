#include "orchestrator/formats/model_file.hpp"

#include <array>
#include <charconv>

#include <nlohmann/json.hpp>

#include "orchestrator/api/checks.hpp"
#include "orchestrator/api/files.hpp"
#include "orchestrator/formats/stored_format.hpp"

namespace leadline {
namespace {

constexpr StoredFormat kModelFormat{"leadline-model", 1, "export one from a labeling study"};
constexpr std::size_t kMaxModelBytes = std::size_t{1} << 30;

}  // namespace

double as_written(float value) {
  std::array<char, 32> text{};
  double widened = value;
  std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), value).ptr, widened);
  return widened;
}

std::string model_json(const ModelFile& model) {
  const planner::SavedClassifier& saved = model.classifier;
  const Json json = {{"format", kModelFormat.name},
                     {"version", kModelFormat.version},
                     {"study", model.study},
                     {"classes", model.classes},
                     {"columns", model.schema},
                     {"model", saved.options.model},
                     {"seed", saved.options.seed},
                     {"centres", saved.centres},
                     {"gains", saved.gains},
                     {"rows", saved.rows},
                     {"labels", saved.labels},
                     {"distance_limit", saved.distance_limit},
                     {"information_limit", saved.information_limit}};
  return json.dump() + "\n";
}

ModelFile load_model(const std::filesystem::path& path) {
  ModelFile model;
  kModelFormat.read(parse_json(read_file(path, kMaxModelBytes), path.string()), path.string(), [&](const Json& json) {
    model = {json.at("study"), json.at("classes"), json.at("columns")};
    model.classifier = {
        .options = {.model = json.at("model"), .classes = model.classes.size(), .seed = json.at("seed")},
        .centres = json.at("centres"),
        .gains = json.at("gains"),
        .rows = json.at("rows"),
        .labels = json.at("labels"),
        .distance_limit = json.at("distance_limit"),
        .information_limit = json.at("information_limit")};
    if (model.schema.width() != model.classifier.centres.size()) {
      throw std::invalid_argument("its columns do not fit its rows");
    }
  });
  return model;
}

Json describe_predictions(const planner::Predictions& predictions, const std::vector<std::string>& classes) {
  Json probabilities = Json::array();
  Json verdicts = Json::array();
  Json reasons = Json::array();
  for (const planner::Grounds grounds : predictions.grounds) {
    const auto row =
        std::span(predictions.probabilities).subspan(probabilities.size() * classes.size(), classes.size());
    probabilities.push_back(Json::array_t(row.begin(), row.end()));
    verdicts.push_back(planner::verdict_name(grounds));
    reasons.push_back(planner::verdict_reason(grounds));
  }
  Json json = {{"classes", classes},
               {"epistemic", predictions.epistemic},
               {"aleatoric", predictions.aleatoric},
               {"confidence", predictions.confidence}};
  json["probabilities"] = std::move(probabilities);
  json["verdict"] = std::move(verdicts);
  json["reason"] = std::move(reasons);
  if (!predictions.learnt_confidence.empty()) json["learnt_confidence"] = predictions.learnt_confidence;
  return json;
}

}  // namespace leadline
