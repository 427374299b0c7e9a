#include <cmath>

#include "orchestrator/api/codec.hpp"
#include "orchestrator/present/summary/calibration.hpp"
#include "planner/numeric/random.hpp"
#include "tests/benchmarks/benchmark.hpp"
#include "tests/ui/support/labeler.hpp"
#include "ui/widgets/chart_view.hpp"

namespace leadline::bench {
namespace {

/// From a key to the next item painted, with no pause between answers.
void time_next_item(Stopwatch& watch, test::Labeler& labeler) {
  labeler.open({ui::Page::kStudy, "grasps"});
  labeler.wait_for("holds");
  labeler.item();
  int answers = 0;
  watch.time(60, [&] {
    labeler.press(++answers % 3 == 0 ? Qt::Key_1 : Qt::Key_2);
    labeler.item();
    labeler.window->repaint();
  });
}

const Row kNextPicture("window/next-item/240-pictures", [](Stopwatch& watch) {
  test::Labeler labeler;
  time_next_item(watch, labeler);
});

const Row kNextOfMany("window/next-item/100000-items", [](Stopwatch& watch) {
  const test::TempFolder folder;
  planner::Random random(1);
  std::string pool = "a,b,c,d,e,f,g,h\n";
  for (int cell = 1; cell <= 800'000; ++cell) pool += std::to_string(random.normal()) + (cell % 8 == 0 ? "\n" : ",");
  test::Labeler labeler(Json{{"pool", {{"file", folder.write("pool.csv", pool)}}}});
  time_next_item(watch, labeler);
});

/// From a calibration's details to its curve painted at 1280 × 720.
void time_plot(Stopwatch& watch, int placements) {
  test::Desk desk;
  desk.call("studies", {{"name", "cam"}, {"kind", "calibration"}, {"range", {{"min_mm", 300}, {"max_mm", 3000}}}});
  desk.call("studies/cam/tell", {{"true_mm", 1000}, {"reading_mm", 1002}});
  auto details = api::from_json<api::CalibrationDetails>(desk.call("studies/cam/details"), api::Reading::kReply);
  planner::Random random(1);
  for (int i = 1; i < placements; ++i) {
    const double true_mm = random.uniform(300, 3000);
    details.points.true_mm.push_back(true_mm);
    details.points.error_mm.push_back(20 * std::sin(true_mm / 300) + 10 * random.normal());
    details.points.suspect.push_back(i % 100 == 0);
  }
  ui::ChartView view;
  view.resize(1280, 720);
  watch.time(15, [&] {
    view.show_chart(summary::curve_chart(details, kMillimetres));
    view.grab();
  });
}

const Row kSmallPlot("window/plot/24-points", [](Stopwatch& watch) { time_plot(watch, 24); });
const Row kLargePlot("window/plot/100000-points", [](Stopwatch& watch) { time_plot(watch, 100'000); });

}  // namespace
}  // namespace leadline::bench
