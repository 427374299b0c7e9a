// Calibrating in the terminal.
#include <fmt/core.h>

#include "orchestrator/cli/loops.hpp"
#include "orchestrator/cli/study_text.hpp"
#include "orchestrator/cli/terminal.hpp"
#include "orchestrator/api/distance.hpp"
#include "orchestrator/present/summary/calibration.hpp"

namespace leadline::cli {
namespace {

bool confirm(const std::string& question) {
  const std::string answer = prompt(question + " [y/N] ").value_or("");
  return answer.starts_with('y') || answer.starts_with('Y');
}

/// Nothing if the operator disowns a distance far from the one expected.
std::optional<double> checked_distance(const std::string& typed, double expected_mm) {
  const double typed_mm = parse_distance(typed);
  if (!far_from_asked(typed_mm, expected_mm)) return typed_mm;
  const std::optional<double> meant_mm = unit_slip(typed_mm, expected_mm);
  if (meant_mm &&
      confirm(fmt::format("  That is {}. Did you mean {}?", format_distance(typed_mm), format_distance(*meant_mm)))) {
    return meant_mm;
  }
  if (confirm(fmt::format("  {} is far from {}. Keep it?", format_distance(typed_mm), format_distance(expected_mm))))
    return typed_mm;
  return std::nullopt;
}

void report_placement(const Json& reply, double true_mm, double reading_mm) {
  say(fmt::format("  Sample {}: {:.1f} mm read as {:.1f} mm ({:+.1f}).{}", reply["sample"].dump(), true_mm, reading_mm,
                  reading_mm - true_mm, reply["suspect"] ? " It is suspect, and does not bend the curve." : ""));
}

void measure(const Sitting& sitting, const Json& request, const std::string& typed, bool manual) {
  const std::optional<double> true_mm = checked_distance(typed, request["distance_mm"]);
  if (!true_mm) return;
  Json body = {{"request", request["id"]}, {"true_mm", *true_mm}};
  if (manual) {
    const std::optional<std::string> reading = prompt("  The camera's reading: ");
    const std::optional<double> reading_mm = reading ? checked_distance(*reading, *true_mm) : std::nullopt;
    if (!reading_mm) return;
    body["reading_mm"] = *reading_mm;
  }
  Json reply = sitting.post(manual ? "tell" : "capture", body);
  reply.update(manual ? body : Json::object());
  report_placement(reply, reply["true_mm"], reply["reading_mm"]);
  if (reply["suspect"]) say("  Type r to retake it.");
}

/// Returns false when the operator leaves.
bool obey(const Sitting& sitting, const Json& request, const std::string& typed, bool manual) {
  if (typed == "r" || typed == "u") {
    say(fmt::format("  Took back sample {}.", sitting.post("undo", {{"retake", typed == "r"}})["withdrawn"][0].dump()));
  } else if (typed == "x") {
    sitting.post("tell", {{"request", request["id"]}, {"outcome", "unreachable"}});
  } else if (typed == "p" || typed == "f") {
    sitting.post(typed == "p" ? "pause" : "finish");
  } else if (typed != "q") {
    measure(sitting, request, typed, manual);
    return true;
  }
  return typed != "p" && typed != "f" && typed != "q";
}

}  // namespace

void calibrate_by_hand(const Sitting& sitting) {
  say("Type the distance that you measured (1520, 152cm or 1,52 m), or:\n"
      "r retake, u undo, x cannot reach, p pause, f finish, q quit.");
  std::vector<std::string> warned;
  while (const std::optional<Json> request = sitting.next_request()) {
    const Json status = sitting.status();
    const std::vector<std::string> warnings = summary::calibration_warnings(status);
    for (const std::string& warning : warnings) {
      if (std::ranges::count(warned, warning) == 0) say(warning);
    }
    warned = warnings;
    say("\n" + request_text(*request) +
        (status.contains("remaining") ? fmt::format("; about {} left", status["remaining"].dump()) : ""));
    const std::optional<std::string> typed = prompt("  Measured distance: ");
    try {
      if (!typed || !obey(sitting, *request, *typed, status["source"] == "manual")) return;
    } catch (const std::exception& error) {
      if (Refusal::from(error).status == 500) throw;
      if (!sitting.status().contains("awaits_camera")) say(fmt::format("  {}", error.what()));
    }
  }
}

void calibrate_automatically(const Sitting& sitting) {
  while (const std::optional<Json> request = sitting.next_request()) {
    say(request_text(*request));
    try {
      const Json reply = sitting.post("capture", {{"request", (*request)["id"]}});
      report_placement(reply, reply["true_mm"], reply["reading_mm"]);
    } catch (const Refusal&) {
      if (sitting.status()["state"] != "finished") throw;
    }
  }
}

}  // namespace leadline::cli
