#pragma once

#include "ui/service/live_query.hpp"
#include "ui/shell/view.hpp"
#include "ui/widgets/controls.hpp"
#include "ui/widgets/table_view.hpp"

namespace leadline::ui {

/// A campaign's log, a page at a time, from which labels can be withdrawn.
class SamplesTab : public QWidget {
  Q_DECLARE_TR_FUNCTIONS(SamplesTab)

 public:
  explicit SamplesTab(View& view);

  void refresh() { page_query_.refresh(); }

 private:
  void show_page(const api::SamplePage& page);
  void turn(int pages);
  void withdraw_selected();
  void withdraw_labeler();
  void confirm(const QString& question, const api::Withdraw& which);
  void enable_buttons();

  View& view_;
  std::vector<api::Sample> samples_;
  std::int64_t offset_ = 0;
  LiveQuery<api::SamplePage> page_query_;
  TableView* table_ = new TableView(tr("Samples"), tr("Nothing has been labelled yet."));
  QLabel* position_ = label({}, "muted");
  KeyButton* withdraw_ = new KeyButton(tr("Withdraw selected"), Qt::Key_Delete, [this] { withdraw_selected(); });
  KeyButton* withdraw_all_ =
      new KeyButton(tr("Withdraw all by this labeler"), Qt::SHIFT | Qt::Key_Delete, [this] { withdraw_labeler(); });
  KeyButton* newer_ = new KeyButton(tr("Newer"), Qt::Key_BracketLeft, [this] { turn(-1); });
  KeyButton* older_ = new KeyButton(tr("Older"), Qt::Key_BracketRight, [this] { turn(1); });
};

}  // namespace leadline::ui
