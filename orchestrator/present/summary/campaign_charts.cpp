#include <nlohmann/json.hpp>

#include "orchestrator/present/summary/campaign.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline::summary {
namespace {

using Ticks = chart::Axis::Ticks;

chart::Chart map_chart(std::string title, const Json& asked, const Json& map, const char* grid, chart::Axis scale) {
  chart::HeatMap heat{.x = numbers(map.at("x")), .y = numbers(map.at("y")), .scale = std::move(scale)};
  for (const Json& row : map.at(grid)) std::ranges::copy(numbers(row), std::back_inserter(heat.values));
  chart::Points chosen{.name = asked.at("class")};
  chart::Points others{.name = Wording::tr("other labels"), .marker = chart::Marker::kRing};
  const Json& points = part(map, "points");
  for (std::size_t i = 0; i < part(points, "label").size(); ++i) {
    chart::Points& kind = points["label"][i] == asked["class"] ? chosen : others;
    kind.x.push_back(points.at("x").at(i));
    kind.y.push_back(points.at("y").at(i));
  }
  return {.title = std::move(title),
          .x = {.label = asked.at("x"), .min = heat.x.at(0), .max = heat.x.back()},
          .y = {.label = asked.at("y"), .min = heat.y.at(0), .max = heat.y.back()},
          .layers = {heat, others, chosen}};
}

}  // namespace

chart::Chart learning_chart(const Json& details) {
  chart::Chart chart{.title = Wording::tr("Learning curve"),
                     .x = {.label = Wording::tr("Labels"), .min = 0, .ticks = Ticks::kWhole},
                     .y = {.label = Wording::tr("Accuracy"), .max = 1, .ticks = Ticks::kPercent},
                     .when_empty = Wording::tr("No uniformly drawn item has been scored yet.")};
  const Json& curve = part(details, "learning_curve");
  const chart::Values labels = numbers(part(curve, "labels")), accuracy = numbers(part(curve, "accuracy"));
  if (labels.empty()) return chart;
  chart.layers = {
      chart::Line{Wording::tr("Accuracy"), labels, accuracy},
      chart::Band{Wording::tr("95% interval"), labels, numbers(curve.at("lower")), numbers(curve.at("upper"))},
      chart::Points{"", {labels.back()}, {accuracy.back()}, chart::Ink::kBlue}};
  if (const Json& target = part(part(part(details, "study"), "stop"), "accuracy"); target.is_number()) {
    chart.layers.emplace_back(chart::Guide{Wording::tr("Target"), target});
  }
  return chart;
}

chart::Chart reliability_chart(const Json& bins) {
  chart::Chart chart{.title = Wording::tr("Reliability"),
                     .x = {Wording::tr("Predicted probability"), -0.02, 1.02, Ticks::kPercent},
                     .y = {Wording::tr("Observed frequency"), -0.03, 1.03, Ticks::kPercent},
                     .when_empty = Wording::tr("No prediction has been scored yet.")};
  double rows = 0;
  for (const Json& bin : bins) rows += bin.at("count").get<double>();
  if (rows == 0) return chart;
  chart::Line observed{.name = Wording::tr("Model")};
  chart::Bars shares{.name = Wording::tr("Share of items"), .ink = chart::Ink::kSky, .width = 0.03};
  for (const Json& bin : bins) {
    if (bin["count"] == 0) continue;
    observed.x.push_back(bin.at("confidence"));
    observed.y.push_back(bin.at("frequency"));
    shares.y.push_back(bin["count"].get<double>() / rows);
  }
  shares.x = observed.x;
  chart.layers = {shares, chart::Line{Wording::tr("Ideal"), {0, 1}, {0, 1}, chart::Ink::kGrey, true}, observed,
                  chart::Points{"", observed.x, observed.y, chart::Ink::kBlue}};
  return chart;
}

chart::Chart balance_chart(const Json& details) {
  chart::Bars bars{.y = numbers(part(details, "class_counts")), .width = 0.6};
  for (std::size_t i = 0; i < bars.y.size(); ++i) bars.x.push_back(i);
  return {.title = Wording::tr("Class balance"),
          .x = {.label = Wording::tr("Class"), .categories = details.at("classes")},
          .y = {.label = Wording::tr("Labelled items"), .min = 0, .ticks = Ticks::kWhole},
          .layers = {bars}};
}

std::vector<chart::Chart> map_charts(const Json& asked, const Json& map) {
  const chart::Axis nats{.label = Wording::tr("nats"), .min = 0};
  return {map_chart(Wording::tr("Probability of {}", plain_text(asked, "class")), asked, map, "probability",
                    {.min = 0, .max = 1, .ticks = Ticks::kPercent}),
          map_chart(Wording::tr("Epistemic: more labels would help"), asked, map, "epistemic", nats),
          map_chart(Wording::tr("Aleatoric: a toss-up in any case"), asked, map, "aleatoric", nats)};
}

}  // namespace leadline::summary
