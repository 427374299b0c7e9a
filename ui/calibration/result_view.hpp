#pragma once

#include "ui/service/feed.hpp"
#include "ui/shell/view.hpp"
#include "ui/widgets/chart_view.hpp"
#include "ui/widgets/controls.hpp"

namespace leadline::ui {

/// A finished calibration: its verdict, its files, and the way to the next camera.
class ResultView : public View {
  Q_DECLARE_TR_FUNCTIONS(ResultView)

 public:
  ResultView(const Station& station, const QString& study);

  void refresh() override { feed_.refresh(); }

 private:
  QLayout* make_buttons();
  void show_details(const Json& details);

  Feed feed_;
  QLabel *verdict_ = label({}, "verdict"), *detail_ = wrapped_label({}, "lead");
  QFrame* banner_ = card(row({verdict_, {detail_, 1}}, 28));
  Figures* figures_ = new Figures;
  ChartView *before_ = new ChartView, *after_ = new ChartView;
};

}  // namespace leadline::ui
