#pragma once

#include <QComboBox>
#include <array>

#include "ui/service/live_query.hpp"
#include "ui/shell/view.hpp"
#include "ui/widgets/chart_view.hpp"
#include "ui/widgets/controls.hpp"

namespace leadline::ui {

/// What the model believes, and how surely, over two features that the user chooses.
class MapsTab : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(MapsTab)

 public:
  explicit MapsTab(View& view);

  void show_study(const api::LabelingStatus& labeling);

 private:
  void show_map(const api::ModelMap& map);
  void show_none(const QString& why);

  api::MapModel asked_;
  LiveQuery<api::ModelMap> map_query_;
  QComboBox *x_ = new QComboBox, *y_ = new QComboBox, *class_ = new QComboBox;
  std::array<ChartView*, 3> maps_{new ChartView, new ChartView, new ChartView};
  Notice* notice_ = new Notice;
};

}  // namespace leadline::ui
