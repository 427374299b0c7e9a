#pragma once

#include <QStackedLayout>

#include "ui/service/live_query.hpp"
#include "ui/shell/view.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/table_view.hpp"

namespace leadline::ui {

/// The lab's studies, or a welcome while it has none.
class HomeView : public View {
  Q_DECLARE_TR_FUNCTIONS(HomeView)

 public:
  explicit HomeView(const Station& station);

  QString title() const override { return tr("Studies"); }
  void refresh() override { studies_query_.refresh(); }

 private:
  struct Starters {
    KeyButton *calibration, *campaign, *calibration_demo, *campaign_demo;
  };

  Starters make_starters();
  QWidget* make_welcome();
  QWidget* make_list();
  void show_studies(const api::Studies& reply);
  void show_rows();
  void open_selected();

  std::vector<api::StudySummary> studies_, shown_;
  LiveQuery<api::Studies> studies_query_;
  QStackedLayout* pages_ = new QStackedLayout(this);
  Figures* figures_ = new Figures;
  QLineEdit* filter_ = text_field(tr("Find"), tr("Find a study (Ctrl+F)"));
  TableView* table_ = new TableView(tr("Studies"), tr("No study to show."));
};

}  // namespace leadline::ui
