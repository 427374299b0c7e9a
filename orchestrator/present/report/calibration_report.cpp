#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "orchestrator/present/chart/scale.hpp"
#include "orchestrator/present/report/page.hpp"
#include "orchestrator/present/report/study_reports.hpp"
#include "orchestrator/present/summary/calibration.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline {
namespace {

using summary::number_text;
using summary::part;
using summary::plain_text;
using summary::time_text;

/// At the range's ends, and at round distances between.
summary::Table error_by_distance(const Json& details) {
  const chart::Scale scale = chart::make_scale({}, {details.at("min_mm"), details.at("max_mm")}, 0, 8);
  std::set<double> distances_mm{scale.min, scale.max};
  for (const chart::Tick& tick : scale.ticks) distances_mm.insert(tick.value);
  summary::Table table{{{"Distance (mm)", true},
                        {"Error before (mm)", true},
                        {"Left after, 90% (mm)", true},
                        {"Tolerance (mm)", true},
                        {"Noise, 1 sd (mm)", true}}};
  for (const double distance_mm : distances_mm) {
    const Json at = summary::curve_at(details, distance_mm);
    const double half_band = (at.at("upper_mm").get<double>() - at.at("lower_mm").get<double>()) / 2;
    table.rows.push_back({number_text(at, "distance_mm", 0), number_text(at, "error_mm", 1, true),
                          fmt::format("±{:.1f}", half_band), number_text(at, "tolerance_mm", 1),
                          number_text(at, "aleatoric_mm", 1)});
  }
  return table;
}

void add_change(report::Page& page, const Json& details) {
  page.heading("Change since the last calibration");
  if (!details.contains("previous"))
    return page.paragraph("This lab file holds no earlier calibration of this camera.");
  const Json &previous = details["previous"], &curve = details.at("curve");
  const std::vector<double> now = summary::numbers(curve.at("error_mm")),
                            then = summary::numbers(previous.at("error_mm"));
  double largest_mm = 0, where_mm = details.at("min_mm");
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (std::abs(now[i] - then.at(i)) > largest_mm) {
      largest_mm = std::abs(now[i] - then[i]);
      where_mm = curve.at("distance_mm").at(i);
    }
  }
  page.paragraph(fmt::format("Since {} ({}), the curve has moved by at most {}, at {}.", plain_text(previous, "name"),
                             time_text(previous, "at"), summary::size_text(largest_mm), format_distance(where_mm)));
  page.chart(summary::change_chart(details, kMillimetres), 240);
}

std::vector<summary::Fact> setup_facts(const Json& details) {
  const Json &study = part(details, "study"), &camera = part(study, "camera"), &planner = part(study, "planner");
  std::set<std::string> operators, cameras;
  for (const Json& sample : details.at("log")) {
    operators.insert(plain_text(sample, "by"));
    if (sample.contains("camera")) cameras.insert(plain_text(sample, "camera"));
  }
  // A sample names its camera by type or source where no serial number is known.
  for (const char* key : {"camera_type", "source"}) cameras.erase(plain_text(details, key));
  std::vector<std::string> siblings;
  for (const Json& sibling : part(details, "siblings")) {
    siblings.push_back(fmt::format("{} ({} placements)", plain_text(sibling, "name"), plain_text(sibling, "samples")));
  }
  const auto chosen = [&](const char* key, const char* usual) {
    return planner.contains(key) ? plain_text(planner, key) : usual;
  };
  std::vector<summary::Fact> facts{
      {"Camera type", plain_text(details, "camera_type")},
      {"Serial number", fmt::to_string(fmt::join(cameras, ", "))},
      {"Source of readings", plain_text(details, "source")},
      {"Range", format_distance(details.at("min_mm")) + " to " + format_distance(details.at("max_mm"))},
      {"Depth origin behind the front", summary::size_text(camera, "origin_offset_mm")},
      {"Accuracy of the reference", summary::size_text(part(study, "reference"), "accuracy_mm")},
      {"Planner",
       fmt::format("model {}, rule {}, seed {}", chosen("model", "auto"), chosen("rule", "auto"), chosen("seed", "1"))},
      {"Drew on", fmt::to_string(fmt::join(siblings, ", "))},
      {"Measured by", fmt::to_string(fmt::join(operators, ", "))},
      {"Started", time_text(details, "created_at")},
      {"Last change", time_text(details, "updated_at")}};
  std::erase_if(facts, [](const summary::Fact& fact) { return fact.value.empty() || fact.value == summary::kUnknown; });
  return facts;
}

std::string placement_note(const Json& sample) {
  if (part(sample, "withdrawn") == true) return "Withdrawn";
  if (sample.at("outcome") != "answered") return summary::term(sample["outcome"]);
  if (part(sample, "suspect") == true) return "Suspect";
  const std::string purpose = sample.value("purpose", "learn");
  return purpose == "learn" ? "" : summary::term(purpose);
}

summary::Table placements_table(const Json& log) {
  std::map<std::int64_t, const Json*> in_order;
  for (const Json& sample : log) in_order[sample.at("sample")] = &sample;
  summary::Table table{{{"No.", true},
                        {"True (mm)", true},
                        {"Reading (mm)", true},
                        {"Error (mm)", true},
                        {"After (mm)", true},
                        {"Note"},
                        {"By"},
                        {"When", true}}};
  for (const auto& [number, sample] : in_order) {
    table.rows.push_back({std::to_string(number), number_text(*sample, "true_mm", 1),
                          number_text(*sample, "reading_mm", 1), number_text(*sample, "error_mm", 1, true),
                          number_text(*sample, "corrected_error_mm", 1, true), placement_note(*sample),
                          plain_text(*sample, "by"), time_text(*sample, "at")});
  }
  return table;
}

}  // namespace

std::string calibration_report(const Json& details) {
  const char* camera = part(details, "source") == "simulated" ? "simulated depth camera" : "depth camera";
  report::Page page(plain_text(details, "name"),
                    fmt::format("Calibration of a {}, as of {}", camera, time_text(details, "generated_at")));
  const summary::Outcome outcome = summary::calibration_outcome(details);
  page.banner(outcome.tone, outcome.headline, outcome.detail);
  page.figures(summary::calibration_figures(details));
  for (const std::string& warning : summary::calibration_warnings(details)) page.paragraph(warning);
  if (details.at("samples") > 0) {
    page.heading("Error by distance");
    page.chart(summary::curve_chart(details, kMillimetres));
    page.chart(summary::corrected_chart(details, kMillimetres), 280);
    page.paragraph(
        "The inner band is how well the curve is known, and narrows with more placements. The outer band adds the "
        "noise of one placement, which no calibration removes. The tolerance applies to the inner band.");
    page.table(error_by_distance(details));
    add_change(page, details);
  }
  page.heading("Setup");
  page.facts(setup_facts(details));
  page.heading("Placements");
  page.table(placements_table(details.at("log")));
  return page.html();
}

}  // namespace leadline
