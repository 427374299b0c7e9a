#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "orchestrator/api/details.hpp"
#include "orchestrator/formats/table/pool_schema.hpp"
#include "planner/labeling/predictor.hpp"

namespace leadline {

/// A class is in a row's conformal set if one less its probability is at most `threshold`.
struct ConformalThreshold {
  double alpha = 0;
  std::int64_t samples = 0;
  double threshold = 0;
};

/// A labeling study's model, apart from its lab file. docs/lab-file.md has the format.
struct ModelFile {
  std::string study;
  std::vector<std::string> classes;
  PoolSchema schema;
  planner::SavedClassifier classifier;
  std::optional<ConformalThreshold> conformal;
};

std::string model_json(const ModelFile& model);

/// A model's file, ready to predict.
struct TrainedModel {
  std::vector<std::string> classes;
  PoolSchema schema;
  planner::Predictor predictor;
  std::optional<ConformalThreshold> conformal;

  /// For row-major features.
  api::ClassPredictions predict(std::span<const float> rows) const;
};

/// These throw std::invalid_argument, naming the source, for anything but a model of a known version.
TrainedModel parse_model(const api::Document& file, std::string_view source);
TrainedModel load_model(const std::filesystem::path& path);

api::ClassPredictions describe_predictions(planner::Predictions predictions, const std::vector<std::string>& classes,
                                           const std::optional<ConformalThreshold>& conformal);

/// The shortest decimal that reads back as `value`: 0.1, where a plain conversion gives 0.10000000149.
double as_written(float value);

}  // namespace leadline
