#include <nlohmann/json.hpp>

#include "orchestrator/present/summary/calibration.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline::summary {
namespace {

std::string tolerance_text(const Json& details) {
  const Json& stop = part(part(details, "study"), "stop");
  const Json &mm = part(stop, "tolerance_mm"), &percent = part(stop, "tolerance_percent");
  if (mm.is_null() && percent.is_null()) return Wording::tr("the tolerance");
  if (percent.is_null()) return fmt::format("{:g} mm", mm.get<double>());
  if (mm.is_null()) return Wording::tr("{:g}% of the distance", percent.get<double>());
  return Wording::tr("{:g} mm or {:g}% of the distance", mm.get<double>(), percent.get<double>());
}

}  // namespace

Outcome calibration_outcome(const Json& details) {
  const Json& verdict = part(details, "verdict");
  const std::string tolerance = tolerance_text(details);
  if (verdict == "pass") {
    return {Tone::kGood, term(verdict),
            Wording::tr("From {} to {}, the systematic error left after correction is within {}.",
                        format_distance(details.at("min_mm")), format_distance(details.at("max_mm")), tolerance)};
  }
  if (verdict == "fail") {
    return {
        Tone::kBad, term(verdict),
        Wording::tr("The error left after correction is likely to exceed {}. Check the mount and the tape, or allow "
                    "more placements.",
                    tolerance)};
  }
  if (verdict == "inconclusive") {
    return {Tone::kNeutral, term(verdict),
            Wording::tr("These placements cannot show that the error left is within {} at every distance. The "
                        "correction can be used, with the uncertainty that it states.",
                        tolerance)};
  }
  if (details.at("state") == "finished") {
    return {Tone::kNeutral, term("finished"), Wording::tr("No tolerance was set, so there is no verdict.")};
  }
  return {Tone::kNeutral, Wording::tr("Not finished"), Wording::tr("These figures will change with more placements.")};
}

std::vector<Fact> calibration_figures(const Json& details) {
  std::vector<Fact> figures{{Wording::tr("Error before (RMS)"), size_text(details, "rms_before_mm")},
                            {Wording::tr("Expected after (RMS)"), size_text(details, "rms_after_mm")}};
  if (details.contains("true_rms_after_mm")) {
    figures.push_back(
        {Wording::tr("Simulated truth"), fmt::format("{} → {}", number_text(details, "true_rms_before_mm", 1),
                                                     size_text(details, "true_rms_after_mm"))});
  }
  figures.push_back({Wording::tr("Placements"), plain_text(details, "samples")});
  return figures;
}

std::vector<std::string> calibration_warnings(const Json& details) {
  std::vector<std::string> warnings;
  if (part(details, "out_of_reach") == true) {
    warnings.push_back(Wording::tr("The noise puts a tolerance of {} out of reach.", tolerance_text(details)));
  }
  if (details.contains("supported_mm") &&
      (part(details, "out_of_reach") == true || part(details, "verdict") == "inconclusive")) {
    warnings.push_back(Wording::tr("The placements so far support {}.", size_text(details, "supported_mm")));
  }
  if (part(details, "odd_unit") == true) {
    warnings.push_back(Wording::tr("This camera's error is unlike that of the others of its type."));
  }
  if (details.value("suspects", 0) > 0) {
    warnings.push_back(
        Wording::tr("Suspect placements, which do not bend the curve: {}.", plain_text(details, "suspects")));
  }
  if (details.contains("drift_mm")) {
    const std::string change = number_text(details, "drift_mm", 1, true);
    warnings.push_back(
        part(details, "drifted") == true
            ? Wording::tr("The camera drifted: a repeat of an early distance moved by {} mm.", change)
            : Wording::tr("A repeat of an early distance moved by {} mm, which noise explains.", change));
  }
  return warnings;
}

}  // namespace leadline::summary
