#pragma once

#include <QStackedWidget>

#include "ui/labeling/item_queue.hpp"
#include "ui/labeling/picture_view.hpp"
#include "ui/service/feed.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/table_view.hpp"

namespace leadline::ui {

/// One item at a time, and a key for each class.
class LabelingView : public View {
  Q_DECLARE_TR_FUNCTIONS(LabelingView)

 public:
  LabelingView(const Station& station, const QString& study);

  void refresh() override { status_feed_.refresh(); }

 private:
  QWidget* make_side_panel();
  void show_status(const Json& status);
  void add_class_buttons(const Json& classes);
  void show_item();
  void show_guess(const Item* item);
  void answer(const char* field, const std::string& value, const QString& said);
  void undo();

  Feed status_feed_;
  ItemQueue queue_;
  QStringList classes_;
  int answers_given_ = 0;  ///< Since the view opened. Undo goes no further back.
  bool undoing_ = false;

  QLabel* heading_ = wrapped_label({}, "heading");
  QStackedWidget* stage_ = new QStackedWidget;
  PictureView* picture_ = new PictureView;
  TableView* features_ = new TableView(tr("Features"));
  QLabel *waiting_ = wrapped_label({}, "heading"), *guess_ = wrapped_label({}, "muted");
  Figures* figures_ = new Figures;
  Notice *picture_problem_ = new Notice, *notice_ = new Notice;
  QWidget* answers_ = new QWidget;
  KeyButton *skip_, *undo_, *show_guess_;
};

}  // namespace leadline::ui
