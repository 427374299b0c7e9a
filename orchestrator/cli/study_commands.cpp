// Making a study, filling it, and seeing how it stands.
#include <fmt/core.h>

#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/cli/terminal.hpp"
#include "orchestrator/api/files.hpp"
#include "orchestrator/formats/study_file.hpp"
#include "orchestrator/service/lab_access.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "orchestrator/formats/table/table.hpp"

namespace leadline::cli {
namespace {

ExitStatus new_study(const Invocation& invocation) {
  const std::filesystem::path file = invocation.arguments["study"].get<std::string>();
  Json spec = read_study_file(file);
  if (invocation.arguments.contains("name")) spec["name"] = invocation.arguments["name"];
  LabAccess lab({.file = invocation.lab_file, .create = true});
  const Json status = create_from_file(lab, file, spec);
  const std::string name = status["name"];
  invocation.print(
      status, fmt::format("Created {} in {}.\n{}Start it with `leadline run {}`.", name, invocation.lab_file.string(),
                          columns_text(summary::part(status, "columns")), name));
  return kDone;
}

ExitStatus import_file(const Invocation& invocation) {
  Call call{.method = "POST", .arguments = body_of(invocation), .content_type = "text/csv"};
  const std::filesystem::path file = call.arguments["file"].get<std::string>();
  call.arguments.erase("file");
  call.arguments["source"] = file.string();
  Json reply;
  {
    const Progress progress("Importing " + file.filename().string());
    call.table = read_file(file, kMaxTableBytes);
    LabAccess lab({invocation.lab_file});
    const bool pool = lab.get(study_path(invocation))["kind"] == "labeling";
    call.path = study_path(invocation, pool ? "items" : "import");
    if (pool)
      call.arguments["folder"] =
          std::filesystem::absolute(call.arguments.value("folder", (file.parent_path() / ".").string()));
    reply = lab.call(call).json;
  }
  std::string text = reply.contains("labels")
                         ? fmt::format("Added {} items and {} labels.", reply["added"].dump(), reply["labels"].dump())
                         : fmt::format("Added {} placements.", reply["added"].dump());
  if (reply["already_known"] > 0) text += fmt::format(" The study had {} already.", reply["already_known"].dump());
  invocation.print(reply, text + "\n" + columns_text(summary::part(reply, "columns")));
  return kDone;
}

ExitStatus show_status(const Invocation& invocation) {
  if (invocation.arguments.contains("name")) {
    const Json status = LabAccess({invocation.lab_file}).get(study_path(invocation));
    invocation.print(status, status_text(status));
    return kDone;
  }
  const Json list = LabAccess({invocation.lab_file}).get("studies");
  summary::Table table{{{"study"}, {"kind"}, {"state"}, {"samples", true}, {"verdict"}, {"updated"}}};
  for (const Json& study : list["studies"]) {
    table.rows.push_back({study["name"], study["kind"], study["state"], summary::progress_text(study),
                          study.value("verdict", ""), summary::time_text(study, "updated_at")});
  }
  invocation.print(
      list, table.rows.empty() ? "The lab file has no studies; create one with `leadline new`." : table_text(table));
  return kDone;
}

}  // namespace

std::vector<Command> study_commands() {
  return {{.name = "new",
           .summary = "Create a study from its file",
           .options = {{"STUDY", Value::kPath, "The study, in TOML", true},
                       {"--name", Value::kText, "Another name, so that one file serves many cameras"}},
           .run = new_study,
           .example = "leadline new camera.toml --name cam-07"},
          {.name = "import",
           .summary = "Add measurements to a calibration, or items and known labels to a labeling",
           .options = {kStudyName,
                       {"FILE", Value::kPath, "CSV or JSON Lines; for items, also .npy", true},
                       {"--true-column", Value::kText, "The column of true distances, where the header does not say"},
                       {"--reading-column", Value::kText, "The column of the camera's readings"},
                       {"--unit", Value::kText, "m, cm or mm, for columns whose names give none"},
                       {"--folder", Value::kPath, "Where the items' pictures are (default: beside the table)"},
                       {"--held-out", Value::kFlag, "Use these labelled items only to score the model"},
                       kBy},
           .run = import_file,
           .example = "leadline import cam-07 sweep.csv --true-column tape --reading-column depth --unit cm"},
          {.name = "status",
           .summary = "Show how a study stands, or list them all",
           .options = {{"NAME", Value::kText, "The study"}},
           .run = show_status}};
}

}  // namespace leadline::cli
