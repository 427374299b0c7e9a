#include "orchestrator/present/report/page.hpp"

#include <cmath>

#include <catch2/catch.hpp>

#include "orchestrator/present/chart/scale.hpp"

namespace leadline::report {
namespace {

std::vector<std::string> tick_labels(const chart::Axis& axis, chart::Extent data) {
  std::vector<std::string> labels;
  for (const chart::Tick& tick : chart::make_scale(axis, data, 0, 5).ticks) labels.push_back(tick.label);
  return labels;
}

}  // namespace

TEST_CASE("Ticks are round numbers within the data") {
  using Labels = std::vector<std::string>;
  CHECK(tick_labels({}, {300, 3000}) == Labels{"1000", "2000", "3000"});
  CHECK(tick_labels({}, {-0.12, 0.3}) == Labels{"−0.1", "0.0", "0.1", "0.2", "0.3"});
  CHECK(tick_labels({.ticks = chart::Axis::Ticks::kPercent}, {0.7, 0.9}) == Labels{"70%", "75%", "80%", "85%", "90%"});
  CHECK(tick_labels({.ticks = chart::Axis::Ticks::kWhole}, {0, 2}) == Labels{"0", "1", "2"});
  CHECK(tick_labels({}, {5, 5}) == Labels{"4.0", "4.5", "5.0", "5.5", "6.0"});
}

TEST_CASE("A chart of 100,000 points is small and keeps its one outlier") {
  chart::Values x, y;
  for (int i = 0; i < 100'000; ++i) {
    x.push_back(i);
    y.push_back(i == 777 ? NAN : std::sin(i));
  }
  const auto svg = [&](const chart::Layer& layer) {
    Page page("", "");
    page.chart({.y = {.min = -10, .max = 10}, .layers = {layer}}, 300);
    return page.html();
  };
  const std::string line = svg(chart::Line{.x = x, .y = y}), points = svg(chart::Points{.x = x, .y = y});
  CHECK(line.size() < 30'000);
  CHECK(points.size() < 150'000);
  CHECK_THAT(line + points, !Catch::Contains("nan"));

  y[50'001] = 9;  // a twentieth of the way down a plot that spans 10 to 280
  CHECK_THAT(svg(chart::Line{.x = x, .y = y}), Catch::Contains(",23.5 "));
  CHECK_THAT(svg(chart::Points{.x = x, .y = y}), Catch::Contains("cy=\"23.5\""));
}

TEST_CASE("Users' text stays text in every part of a page") {
  const std::string text = "\"><b>&\x1b";
  const chart::Chart chart{.title = text,
                           .x = {.label = text, .categories = {text}},
                           .layers = {chart::Bars{.name = text, .x = {0}, .y = {1}}}};
  Page page(text, text);
  page.banner({Tone::kGood, text, text});
  page.figures({{text, text}});
  page.heading(text);
  page.paragraph(text);
  page.grid({{{text}, {""}}, {{text, ""}}});
  page.chart(chart);
  CHECK_THAT(page.html(), !Catch::Contains("<b>") && Catch::Contains("<td>\"&gt;&lt;b&gt;&amp;</td><td></td>") &&
                              Catch::Contains("aria-label=\"&quot;") && !Catch::Contains("\x1b"));
}

}  // namespace leadline::report
