#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "orchestrator/api/json.hpp"
#include "orchestrator/formats/table/pool_schema.hpp"
#include "planner/labeling/predictor.hpp"

namespace leadline {

/// A labeling study's model, apart from its lab file. docs/lab-file.md has the format.
struct ModelFile {
  std::string study;
  std::vector<std::string> classes;
  PoolSchema schema;
  planner::SavedClassifier classifier;
};

std::string model_json(const ModelFile& model);

/// Throws std::invalid_argument, naming the file, for anything but a model of a known version.
ModelFile load_model(const std::filesystem::path& path);

/// The reply to `predict`.
Json describe_predictions(const planner::Predictions& predictions, const std::vector<std::string>& classes);

/// The shortest decimal that reads back as `value`: 0.1, where a plain conversion gives 0.10000000149.
double as_written(float value);

}  // namespace leadline
