// Making a study, filling it, changing it, and seeing how it stands.
#include <fmt/format.h>

#include "orchestrator/api/files.hpp"
#include "orchestrator/api/limits.hpp"
#include "orchestrator/cli/study_client.hpp"
#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/formats/study_file.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline::cli {
namespace {

struct NewCommand {
  Path file;
  std::string name;
  std::optional<std::string> serial;

  Command describe() {
    return {"new",
            "Create a study from its file",
            {{"STUDY", file, "The study, in TOML", kRequired},
             {"--name", name, "Another name, so that one file serves many cameras. It leaves out camera.serial"},
             {"--serial", serial, "The serial number of this study's camera"}},
            "leadline new camera.toml --name cam-07 --serial 842512070107"};
  }

  void run(const Invocation& invocation) const {
    const api::Document written = read_study_file(file);
    const api::StudySpec before = parse_study_file(file, written);
    api::StudySpec spec = before;
    auto* calibration = std::get_if<api::CalibrationSpec>(&spec);
    if (serial && calibration == nullptr) throw std::invalid_argument("--serial is for a calibration.");
    if (serial) calibration->camera.serial = *serial;
    const bool drops_serial = calibration != nullptr && !serial && !name.empty() && name != calibration->name &&
                              !std::exchange(calibration->camera.serial, "").empty();
    if (!name.empty()) std::visit([&](auto& of_kind) { of_kind.name = name; }, spec);
    const api::Document changes = api::difference(api::to_full_document(before), api::to_full_document(spec));

    LabAccess lab({.file = invocation.lab_file, .create = true});
    const api::Status status = create_from_file(lab, file, api::merge(written, changes));
    if (drops_serial) say("The file's camera.serial was left out, since it names one camera; --serial names this one.");
    invocation.print(Lines{fmt::format("Created {} in {}.", status.name, invocation.lab_file.string())} +
                         (status.labeling ? columns_text(status.labeling->columns) : Lines()) +
                         Lines{fmt::format("Start it with `leadline run {}`.", status.name)},
                     status);
  }
};

Lines import_text(const api::Imported& imported) {
  const char* const noun = imported.labels ? "item" : "placement";
  Lines lines{fmt::format("Added {}{}.", counted(imported.added, noun),
                          imported.labels ? " and " + counted(*imported.labels, "label") : "")};
  for (const auto& [count, fate] : {std::pair{imported.already_known, "Imported before, and not added again"},
                                    {imported.changed, "Changed since the last import, and replaced"},
                                    {imported.gone, "No longer in the table, but kept in the study"}}) {
    if (count > 0) lines.push_back(fmt::format("{}: {}.", fate, counted(count, noun)));
  }
  for (const std::string& note : imported.notes) lines.push_back("  " + note);
  return lines + columns_text(imported.columns);
}

struct ImportCommand : StudyArgument {
  Path file;
  api::ImportMeasurements measurements;
  Path folder;
  bool held_out = false;

  Command describe() {
    return {"import",
            "Add measurements to a calibration, or items and known labels to a labeling",
            {study_option(),
             {"FILE", file, "CSV or JSON Lines; for items, also .npy", kRequired},
             {"--true-column", measurements.true_column, "The column of true distances, where the header does not say"},
             {"--reading-column", measurements.reading_column, "The column of the camera's readings"},
             {"--unit", measurements.unit, "m, cm or mm, for columns whose names give none"},
             {"--folder", folder, "Where the items' pictures are (default: beside the table)"},
             {"--held-out", held_out, "Use these labelled items only to score the model"},
             {"--as-new", measurements.as_new, "The table is no edit of an earlier one, however alike they are"},
             by_option(measurements.by)},
            "leadline import cam-07 sweep.csv --true-column tape --reading-column depth --unit cm"};
  }

  void run(const Invocation& invocation) {
    const api::Imported imported = send(invocation);
    invocation.print(import_text(imported), imported);
  }

  api::Imported send(const Invocation& invocation) {
    const Progress progress("Importing " + file.filename().string());
    measurements.table = {read_file(file, kMaxTableBytes)};
    measurements.source = printable(file.string());
    StudyClient client = open(invocation);
    if (client.status().calibration) {
      if (held_out || !folder.empty()) throw std::invalid_argument("--folder and --held-out are for a labeling study.");
      return client.call(std::move(measurements));
    }
    if (!(measurements.true_column + measurements.reading_column + measurements.unit).empty()) {
      throw std::invalid_argument("--true-column, --reading-column and --unit are for a calibration.");
    }
    return client.call(api::ImportItems{std::move(measurements.table), measurements.source,
                                        std::filesystem::absolute(folder.empty() ? file.parent_path() / "." : folder),
                                        held_out, measurements.as_new, measurements.by});
  }
};

struct AmendCommand : StudyArgument {
  std::vector<std::string> assignments;
  api::Amend amend;

  Command describe() {
    return {"amend",
            "Change a study's budget, tolerance, range, target, schedule, overlap, robot or classes",
            {study_option(),
             {"--set", assignments, "KEY=VALUE, as in the study file. With no value, the key is removed", kUnsplit},
             reason_option(amend.reason),
             by_option(amend.by)},
            "leadline amend cam-07 --set stop.max_samples=40 stop.tolerance_mm=8 --reason 'noisier than planned'"};
  }

  void run(const Invocation& invocation) {
    if (assignments.empty()) throw std::invalid_argument("Say what to change, as in --set stop.max_samples=40.");
    StudyClient client = open(invocation);
    const api::Document before = client.status().study;
    amend.changes = read_study_changes(assignments, before);
    const api::Status status = client.call(amend);
    const std::vector<std::string> keys = api::keys_of(api::difference(before, status.study));
    invocation.print(
        Lines{keys.empty() ? "The study was so already." : fmt::format("Amended {}.", fmt::join(keys, ", "))} +
            status_text(status),
        status);
  }
};

struct StatusCommand : StudyArgument {
  Command describe() { return {"status", "Show how a study stands, or list them all", {{"NAME", study, "The study"}}}; }

  void run(const Invocation& invocation) const {
    if (!study.empty()) {
      const api::Status status = open(invocation).status();
      return invocation.print(status_text(status), status);
    }
    const api::Studies list = LabAccess({invocation.lab_file}).call(api::ListStudies{});
    summary::Grid grid{{{"study"}, {"kind"}, {"state"}, {"samples", true}, {"verdict"}, {"updated"}}};
    for (const api::StudySummary& row : list.studies) {
      grid.rows.push_back({row.name, api::name_of(row.kind), api::name_of(row.state),
                           summary::progress_text(row.samples, row.max_samples),
                           row.verdict ? api::name_of(*row.verdict) : "", summary::time_text(row.updated_at)});
    }
    invocation.print(
        grid.rows.empty() ? Lines{"The lab file has no studies; create one with `leadline new`."} : grid_text(grid),
        list);
  }
};

}  // namespace

std::vector<Command> study_commands() { return commands_of<NewCommand, ImportCommand, AmendCommand, StatusCommand>(); }

}  // namespace leadline::cli
