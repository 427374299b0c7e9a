#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "orchestrator/present/chart/scale.hpp"
#include "orchestrator/present/summary/calibration.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline::summary {
namespace {

using chart::Ink;
using chart::Values;

constexpr double kDeviationsFor90Percent = 1.645;

Values in_unit(const Json& list_mm, const LengthUnit& unit) {
  Values values = numbers(list_mm);
  for (double& value : values) value /= unit.mm;
  return values;
}

/// a + factor × b
Values shifted(Values a, const Values& b, double factor) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] += factor * b.at(i);
  return a;
}

/// Along a line of at least two points, continued past its ends.
double interpolate(const Values& x, const Values& y, double at) {
  const std::size_t i = std::upper_bound(x.begin() + 1, x.end() - 1, at) - x.begin();
  return std::lerp(y[i - 1], y[i], (at - x[i - 1]) / (x[i] - x[i - 1]));
}

/// Spans the range and every placement, so that all the charts of one study line up.
chart::Axis distance_axis(const Json& details, const LengthUnit& unit) {
  const double min_mm = details.at("min_mm"), max_mm = details.at("max_mm"), span_mm = max_mm - min_mm;
  chart::Extent extent{min_mm, max_mm};
  for (const double mm : numbers(part(part(details, "points"), "true_mm"))) {
    extent.include(std::clamp(mm, min_mm - span_mm / 4, max_mm + span_mm / 4));
  }
  return {.label = Wording::tr("Distance ({})", unit.symbol),
          .min = (extent.min - span_mm / 60) / unit.mm,
          .max = (extent.max + span_mm / 60) / unit.mm};
}

void add_next_pick(chart::Chart& chart, const Json& details, const LengthUnit& unit, const std::string& name) {
  if (part(details, "requests").empty() || details.at("state") == "finished") return;
  const double mm = details["requests"].back().at("distance_mm");
  chart.layers.emplace_back(chart::Guide{name, mm / unit.mm, true, Ink::kPink});
}

/// A gross error would flatten the plot, so a suspect beyond `shown` is drawn at its edge.
void add_placements(chart::Chart& chart, const Json& suspect, const Values& x, const Values& y, chart::Extent shown) {
  chart::Points trusted{.name = Wording::tr("Placement")};
  chart::Points suspects{.name = Wording::tr("Suspect"), .ink = Ink::kVermilion, .marker = chart::Marker::kCross};
  for (std::size_t i = 0; i < x.size(); ++i) {
    chart::Points& points = suspect.at(i) ? suspects : trusted;
    points.x.push_back(x[i]);
    points.y.push_back(y.at(i));
  }
  shown.include(trusted.y);
  const double room = (shown.max - shown.min) / 4;
  for (double& value : suspects.y) {
    const double kept = std::clamp(value, shown.min - room, shown.max + room);
    if (kept != value) suspects.name = Wording::tr("Suspect (some off the scale)");
    value = kept;
  }
  // A crowd of placements goes behind the curve, which it would hide.
  const bool crowd = trusted.x.size() > chart::kCrowd;
  if (crowd) trusted.ink = Ink::kGrey;
  if (!trusted.x.empty()) chart.layers.emplace(crowd ? chart.layers.begin() : chart.layers.end(), std::move(trusted));
  if (!suspects.x.empty()) chart.layers.emplace_back(std::move(suspects));
}

chart::Chart error_chart(const Json& details, const LengthUnit& unit, bool corrected) {
  chart::Chart chart{
      .title = corrected ? Wording::tr("Error after correction") : Wording::tr("Error before correction"),
      .x = distance_axis(details, unit),
      .y = {.label = Wording::tr("Reading − true distance (mm)")},
      .when_empty = Wording::tr("The curve appears with the first placement.")};
  const Json &curve = part(details, "curve"), &points = part(details, "points");
  if (details.at("samples") == 0 || part(curve, "distance_mm").size() < 2) return chart;

  const Values x = in_unit(curve["distance_mm"], unit), error = numbers(curve.at("error_mm"));
  const double removed = corrected ? -1 : 0;
  const Values centre = shifted(error, error, removed);
  Values total = numbers(curve.at("aleatoric_mm"));
  std::ranges::transform(total, numbers(curve.at("epistemic_mm")), total.begin(),
                         [](double a, double b) { return std::hypot(a, b); });
  const Values lower = shifted(numbers(curve.at("lower_mm")), error, removed);
  const Values upper = shifted(numbers(curve.at("upper_mm")), error, removed);
  const Values lowest = shifted(centre, total, -kDeviationsFor90Percent),
               highest = shifted(centre, total, kDeviationsFor90Percent);
  // The noise is drawn on either side of the curve's band, since the two colours would mix to grey.
  chart.layers = {chart::Band{Wording::tr("Curve, 90% (epistemic)"), x, lower, upper, Ink::kBlue, 0.28},
                  chart::Band{Wording::tr("Noise (aleatoric)"), x, upper, highest, Ink::kOrange, 0.28},
                  chart::Band{"", x, lowest, lower, Ink::kOrange, 0.28}, chart::Line{"", x, centre}};
  if (const Values tolerance = numbers(part(curve, "tolerance_mm")); !tolerance.empty()) {
    chart.layers.emplace_back(
        chart::Line{Wording::tr("Tolerance"), x, shifted(centre, tolerance, 1), Ink::kGrey, true});
    chart.layers.emplace_back(chart::Line{"", x, shifted(centre, tolerance, -1), Ink::kGrey, true});
  }
  add_next_pick(chart, details, unit, Wording::tr("Next"));

  const Values at = in_unit(part(points, "true_mm"), unit);
  Values measured = numbers(part(points, "error_mm"));
  for (std::size_t i = 0; corrected && i < at.size(); ++i) measured.at(i) -= interpolate(x, error, at[i]);
  chart::Extent shown;
  shown.include(lowest);
  shown.include(highest);
  add_placements(chart, part(points, "suspect"), at, measured, shown);
  return chart;
}

}  // namespace

chart::Chart curve_chart(const Json& details, const LengthUnit& unit) { return error_chart(details, unit, false); }

chart::Chart corrected_chart(const Json& details, const LengthUnit& unit) { return error_chart(details, unit, true); }

Json curve_at(const Json& details, double distance_mm) {
  const Json& curve = part(details, "curve");
  const Values x = numbers(part(curve, "distance_mm"));
  Json values = Json::object();
  for (const auto& [key, list] : curve.items()) {
    if (key.ends_with("_mm")) values[key] = interpolate(x, numbers(list), distance_mm);
  }
  return values;
}

chart::Chart score_chart(const Json& details, const LengthUnit& unit) {
  chart::Chart chart{.title = Wording::tr("What a placement would teach"),
                     .x = distance_axis(details, unit),
                     .y = {.label = Wording::tr("Score"), .min = 0, .ticks = chart::Axis::Ticks::kNone},
                     .when_empty = Wording::tr("This study's rule does not score distances.")};
  const Json& scores = part(details, "scores");
  const Values x = in_unit(part(scores, "distance_mm"), unit), score = numbers(part(scores, "score"));
  if (x.empty()) return chart;
  chart.layers = {chart::Band{"", x, Values(x.size()), score, Ink::kGreen}, chart::Line{"", x, score, Ink::kGreen}};
  add_next_pick(chart, details, unit, "");
  return chart;
}

chart::Chart change_chart(const Json& details, const LengthUnit& unit) {
  const Json &curve = details.at("curve"), &previous = details.at("previous");
  const Values x = in_unit(curve.at("distance_mm"), unit);
  return {.x = distance_axis(details, unit),
          .y = {.label = Wording::tr("Reading − true distance (mm)")},
          .layers = {
              chart::Line{Wording::tr("Now"), x, numbers(curve.at("error_mm"))},
              chart::Band{Wording::tr("Its 90% band"), x, numbers(curve.at("lower_mm")), numbers(curve.at("upper_mm"))},
              chart::Line{previous.at("name"), x, numbers(previous.at("error_mm")), Ink::kOrange, true}}};
}

}  // namespace leadline::summary
