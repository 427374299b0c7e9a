// `leadline run`: chooses the loop that fits the study.
#include <fmt/core.h>

#include "orchestrator/cli/loops.hpp"
#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/cli/terminal.hpp"
#include "orchestrator/formats/study_file.hpp"
#include "orchestrator/service/lab_access.hpp"

namespace leadline::cli {
namespace {

/// For a simulated operator, in a study that would never end by itself.
constexpr std::int64_t kAutomaticPlacements = 24;

/// Creates the study of a file, unless the lab has it. Returns its name.
std::string adopt(Operations& lab, const std::filesystem::path& file) {
  const Json spec = read_study_file(file);
  const Json list = lab.get("studies");
  for (const Json& study : list["studies"]) {
    if (study["name"] != spec.value("name", Json())) continue;
    const std::string name = study["name"];
    if (lab.get("studies/" + name)["study"] == spec) return name;
    throw std::invalid_argument(
        fmt::format("{} differs from the study {} in the lab file; give it another `name`, or run "
                    "the stored one with `leadline run {}`.",
                    file.string(), name, name));
  }
  return create_from_file(lab, file, spec)["name"];
}

void run_calibration(Sitting sitting, const Json& status, const Json& arguments) {
  if (arguments.contains("command")) throw std::invalid_argument("--command is for a labeling study.");
  if (status["state"] == "paused") sitting.post("resume");
  if (status["places_board"] == false || arguments.contains("by_hand")) {
    return calibrate_by_hand(sitting);
  }
  const Json stop = status["study"].value("stop", Json::object());
  if (!sitting.last_sample && !stop.contains("max_samples") && !stop.contains("tolerance_mm") &&
      !stop.contains("tolerance_percent")) {
    sitting.last_sample = kAutomaticPlacements;
  }
  calibrate_automatically(sitting);
}

bool run_labeling(const Sitting& sitting, const Json& status, const Json& arguments) {
  if (arguments.contains("command")) {
    Json command = arguments.value("arguments", Json::array());
    command.insert(command.begin(), arguments["command"]);
    return label_by_robot(sitting, {{"command", command}, {"folder", std::filesystem::current_path()}});
  }
  if (arguments.contains("robot")) return label_by_robot(sitting, Json::object());
  if (status.contains("robot")) say("You are labeling by hand; --robot runs the study's robot.");
  label_by_hand(sitting);
  return true;
}

ExitStatus run_study(const Invocation& invocation) {
  Invocation named = invocation;
  const Json& arguments = invocation.arguments;
  if (arguments.contains("arguments") && !arguments.contains("command")) {
    throw std::invalid_argument(
        fmt::format("{} was not expected; see `leadline run --help`.", arguments["arguments"][0].dump()));
  }
  const std::string given = arguments["name"];
  const bool from_file = given.ends_with(".toml");
  LabAccess lab({.file = invocation.lab_file, .create = from_file, .serve = ServiceOptions()});
  catch_interrupts();
  if (from_file) named.arguments["name"] = adopt(lab, given);

  Sitting sitting{lab, study_path(named), body_of(invocation).value("by", "")};
  const Json before = sitting.status();
  if (arguments.contains("samples"))
    sitting.last_sample = before["samples"].get<std::int64_t>() + arguments["samples"].get<std::int64_t>();
  bool went_well = true;
  if (before["kind"] == "calibration") {
    run_calibration(sitting, before, arguments);
  } else {
    went_well = run_labeling(sitting, before, arguments);
  }
  const Json status = sitting.status();
  say("");
  invocation.print(status, status_text(status));
  if (!went_well) return kFailed;
  return status.value("verdict", "pass") == "pass" ? kDone : kNotMet;
}

}  // namespace

Json Sitting::post(const std::string& operation, Json body) const {
  body["by"] = by;
  return lab.post(path + "/" + operation, std::move(body));
}

std::optional<Json> Sitting::next_request() const {
  while (interrupts() == 0 && (!last_sample || status()["samples"] < *last_sample)) {
    const Json reply = post("ask", {{"resume", true}});
    if (!reply["requests"].empty()) return reply["requests"].front();
    if (reply["reason"] != "finished") say(reply["message"]);
    if (status().contains("awaits_camera")) {
      while (status().contains("awaits_camera") && wait_seconds(0.5)) {
      }
    } else if (reply["reason"] != "warming_up" || !wait_seconds(reply["retry_after_s"])) {
      break;
    }
  }
  return std::nullopt;
}

std::vector<Command> run_commands() {
  return {
      {.name = "run",
       .summary = "Run a study's loop in the terminal, from where it stopped",
       .options = {{"NAME", Value::kText, "The study, or its .toml file, which is created if need be", true},
                   {"ARGUMENTS", Value::kPaths, "After --, the arguments of --command"},
                   {"--command", Value::kPath, "A robot's program, which gets each request as JSON on standard input"},
                   {"--robot", Value::kFlag, "Run the study's own robot.command"},
                   {"--by-hand", Value::kFlag, "Prompt for each distance, even with a simulated or table camera"},
                   {"--samples", Value::kWhole, "Leave off after this many more samples"},
                   kBy},
       .run = run_study,
       .example = "leadline run mugs --command ./grasp.py -- --speed slow"}};
}

}  // namespace leadline::cli
