#pragma once

#include <QPixmap>
#include <QWidget>

#include "orchestrator/present/chart/chart.hpp"

namespace leadline::ui {

/// Shows a chart, which is painted again only when it, the size or the theme changes.
class ChartView : public QWidget {
 public:
  ChartView();

  void show_chart(chart::Chart chart);
  const chart::Chart& shown() const { return chart_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  chart::Chart chart_;
  QPixmap painted_;
  const chart::Palette* painted_in_ = nullptr;
};

}  // namespace leadline::ui
