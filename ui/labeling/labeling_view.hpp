#pragma once

#include <QScrollArea>
#include <QStackedWidget>

#include "ui/labeling/item_queue.hpp"
#include "ui/labeling/picture_view.hpp"
#include "ui/service/live_query.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/table_view.hpp"

namespace leadline::ui {

/// One item at a time, and a key for each class.
class LabelingView : public View {
  Q_DECLARE_TR_FUNCTIONS(LabelingView)

 public:
  LabelingView(const Station& station, const QString& study);

  void refresh() override { status_query_.refresh(); }

 private:
  QWidget* make_side_panel();
  void show_status(const api::Status& status);
  void show_classes(const std::vector<std::string>& classes);
  void show_item();
  void show_guess(const Item* item);
  void tell(api::Tell told, const QString& said);
  void undo();

  LiveQuery<api::Status> status_query_;
  ItemQueue queue_;
  std::vector<std::string> classes_;
  int answers_given_ = 0;  ///< Since the view opened. Undo goes no further back.
  bool undoing_ = false;

  QLabel* heading_ = wrapped_label({}, "heading");
  QStackedWidget* stage_ = new QStackedWidget;
  PictureView* picture_ = new PictureView;
  TableView* features_ = new TableView(tr("Features"));
  QLabel *waiting_ = wrapped_label({}, "heading"), *guess_ = wrapped_label({}, "muted"),
         *counts_ = wrapped_label({}, "muted");
  Figures* figures_ = new Figures;
  Notice *picture_problem_ = new Notice, *notice_ = new Notice;
  QScrollArea* answers_ = new QScrollArea;
  KeyButton *skip_, *undo_, *show_guess_;
};

}  // namespace leadline::ui
