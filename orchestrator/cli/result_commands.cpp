// What a study has learnt: predictions, exports and reports.
#include <cmath>

#include <fmt/core.h>

#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/cli/terminal.hpp"
#include "orchestrator/api/files.hpp"
#include "orchestrator/formats/model_file.hpp"
#include "orchestrator/service/lab_access.hpp"
#include "orchestrator/formats/table/pool.hpp"
#include "orchestrator/formats/table/spelling.hpp"
#include "orchestrator/formats/table/table.hpp"

namespace leadline::cli {
namespace {

std::string curve_text(const Json& distances_mm, const Json& reply) {
  summary::Table table{{{"distance_mm", true}}};
  const std::array keys = {"error_mm", "lower_mm", "upper_mm", "epistemic_mm", "aleatoric_mm"};
  for (const char* key : keys) table.columns.push_back({key, true});
  table.columns.push_back({""});
  for (std::size_t i = 0; i < distances_mm.size(); ++i) {
    summary::Row& row = table.rows.emplace_back(1, fmt::format("{:g}", distances_mm[i].get<double>()));
    for (const char* key : keys) row.push_back(fmt::format("{:.2f}", reply[key][i].get<double>()));
    row.emplace_back(reply["outside"][i] ? "not measured here" : "");
  }
  return table_text(table);
}

std::string classes_text(const Json& reply) {
  summary::Table table{{{"item"}}};
  for (const Json& name : reply["classes"]) table.columns.push_back({name, true});
  table.columns.insert(table.columns.end(), {{"epistemic", true}, {"aleatoric", true}, {"verdict"}, {"reason"}});
  for (std::size_t i = 0; i < reply["verdict"].size(); ++i) {
    summary::Row& row = table.rows.emplace_back(1, reply.contains("items") ? reply["items"][i].get<std::string>() : "");
    for (const double probability : reply["probabilities"][i]) row.push_back(fmt::format("{:.3f}", probability));
    for (const char* key : {"epistemic", "aleatoric"})
      row.push_back(fmt::format("{:.3f}", reply[key][i].get<double>()));
    row.insert(row.end(), {reply["verdict"][i].get<std::string>(), reply["reason"][i].get<std::string>()});
  }
  return table_text(table);
}

/// The rows of --features or --input.
PoolTable rows_to_predict(const Json& arguments, const PoolSchema& schema) {
  if (arguments.contains("features")) return {.features = encode_rows(schema, Json::array({arguments["features"]}))};
  if (!arguments.contains("input"))
    throw std::invalid_argument("Give --distance-mm for a calibration, or --features or --input for a labeling.");
  const std::string file = arguments["input"];
  PoolTable table = read_pool(read_file(file, kMaxTableBytes), file, {}, &schema);
  if (table.features.empty()) throw std::invalid_argument(fmt::format("{} has none of the study's features.", file));
  return table;
}

/// In parts, since a table may hold more than one call does.
Json predict_by_study(LabAccess& lab, const std::string& path, std::span<const float> features, std::size_t width) {
  const std::size_t part_size = (1 + 500'000 / width) * width;
  Json all;
  for (; !features.empty(); features = features.subspan(std::min(part_size, features.size()))) {
    Json rows = Json::array();
    for (std::size_t i = 0; i < std::min(part_size, features.size()); ++i) {
      (i % width == 0 ? rows.emplace_back() : rows.back())
          .push_back(std::isnan(features[i]) ? Json() : Json(features[i]));
    }
    const Json part = lab.post(path, {{"features", std::move(rows)}});
    if (all.is_null()) {
      all = part;
      continue;
    }
    const auto extend = [](Json& list, const Json& more) { list.insert(list.end(), more.begin(), more.end()); };
    for (const auto& [key, list] : part.items()) {
      if (key == "conformal") extend(all[key]["sets"], list["sets"]);
      if (key != "conformal" && key != "classes") extend(all[key], list);
    }
  }
  return all;
}

ExitStatus predict(const Invocation& invocation) {
  const Json& arguments = invocation.arguments;
  const std::string name = arguments["name"];
  PoolTable rows;
  Json reply;
  if (name.ends_with(".json")) {
    ModelFile model = load_model(name);
    rows = rows_to_predict(arguments, model.schema);
    reply = describe_predictions(planner::Predictor(std::move(model.classifier)).predict(rows.features), model.classes);
  } else if (arguments.contains("distance_mm")) {
    reply = LabAccess({invocation.lab_file})
                .post(study_path(invocation, "predict"), {{"distance_mm", arguments["distance_mm"]}});
    invocation.print(reply, curve_text(arguments["distance_mm"], reply));
    return kDone;
  } else {
    LabAccess lab({invocation.lab_file});
    const Json status = lab.get(study_path(invocation));
    if (!status.contains("columns")) {
      throw std::invalid_argument(status["kind"] == "calibration"
                                      ? "Give the distances with --distance-mm."
                                      : "The study has no items yet; import a table first.");
    }
    const PoolSchema schema = status["columns"];
    rows = rows_to_predict(arguments, schema);
    reply = predict_by_study(lab, study_path(invocation, "predict"), rows.features, schema.width());
  }
  if (!rows.ids.empty()) reply["items"] = rows.ids;
  invocation.print(reply, invocation.json ? "" : classes_text(reply));
  return kDone;
}

ExitStatus save(const Invocation& invocation, const char* operation, const Json& query) {
  const std::string output = invocation.arguments["output"];
  {
    const Progress progress("Writing " + output);
    const Reply reply = LabAccess({invocation.lab_file}).call({"GET", study_path(invocation, operation), query});
    write_file(output, reply.file);
  }
  invocation.print({{"output", output}}, fmt::format("Wrote {}.", output));
  return kDone;
}

std::string output_ending(const Invocation& invocation) {
  return ending_of(invocation.arguments["output"].get<std::string>());
}

ExitStatus export_study(const Invocation& invocation) {
  const bool lookup = invocation.arguments.contains("lookup");
  if (output_ending(invocation) == ".csv")
    return save(invocation, "export", {{"format", lookup ? "lookup" : "samples"}});
  if (output_ending(invocation) == ".json" && !lookup) return save(invocation, "export", {{"format", "model"}});
  throw std::invalid_argument(
      "--output must end in .csv for the samples or the lookup table, or in .json for the correction or model.");
}

ExitStatus write_report(const Invocation& invocation) {
  if (!output_ending(invocation).starts_with(".htm")) throw std::invalid_argument("--output must end in .html.");
  return save(invocation, "report", {});
}

}  // namespace

std::vector<Command> result_commands() {
  return {{.name = "predict",
           .summary = "Show what the model believes, and how surely",
           .options = {{"NAME", Value::kText, "The study, or a labeling's exported model (.json)", true},
                       {"--distance-mm", Value::kNumbers, "True distances, for a calibration"},
                       {"--features", Value::kNumbers, "One item's features, in the pool's order"},
                       {"--input", Value::kPath, "A table of items"}},
           .run = predict,
           .example = "leadline predict cam-07 --distance-mm 500,1000,2000"},
          {.name = "export",
           .summary = "Write the samples (.csv), or the correction or model (.json)",
           .options = {kStudyName,
                       {"--output", Value::kPath, "The file to write", true},
                       {"--lookup", Value::kFlag, "Write the correction as a lookup table (.csv)"}},
           .run = export_study,
           .example = "leadline export cam-07 --output cam-07.json"},
          {.name = "report",
           .summary = "Write a report, as one printable page",
           .options = {kStudyName, {"--output", Value::kPath, "The .html file to write", true}},
           .run = write_report}};
}

}  // namespace leadline::cli
