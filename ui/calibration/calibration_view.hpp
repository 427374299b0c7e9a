#pragma once

#include <optional>

#include "ui/calibration/depth_view.hpp"
#include "ui/calibration/placement_entry.hpp"
#include "ui/calibration/progress_panel.hpp"
#include "ui/calibration/signs.hpp"
#include "ui/service/feed.hpp"
#include "ui/shell/view.hpp"

namespace leadline::ui {

/// Leads the operator through one placement after another.
class CalibrationView : public View {
  Q_DECLARE_TR_FUNCTIONS(CalibrationView)

 public:
  CalibrationView(const Station& station, const QString& study);

  void refresh() override;
  void back() override;

 private:
  enum class Step { kPlacing, kCountingDown, kSending };

  struct Request {
    std::int64_t id;
    double distance_mm;
  };

  QLayout* make_buttons();
  void show_details(const Json& details);
  QString first_hint() const;
  void show_progress();
  void show_request(const Json& reply);
  void show_no_request(const Json& reply);
  void show_preview(const Json& preview);
  double origin_offset_mm() const;
  void set_step(Step step);

  void start_countdown(const TypedPlacement& placement);
  void count_down();
  void cancel_countdown();
  void capture();
  void show_stored(const Json& reply);
  void undo(bool retake);
  void give_up_distance();
  void confirm_finish();
  void send(const QString& call, const Json& body, const std::function<void(const Json&)>& then);
  void complain(const QString& message);

  Json details_;
  Rig rig_ = Rig::kCamera;
  Step step_ = Step::kPlacing;
  std::optional<Request> request_;
  TypedPlacement placement_;
  int seconds_left_ = 0;
  Feed details_feed_, request_feed_, preview_feed_;
  QTimer countdown_, ask_again_, simulated_operator_;

  QLabel* caption_ = wrapped_label({}, "heading");
  Sign* distance_ = new Sign;
  Gauge* gauge_ = new Gauge;
  DepthView* depth_ = new DepthView;
  QFrame* live_ = card(row({{gauge_, 4}, {depth_, 5}}, 16));
  Notice* notice_ = new Notice;
  PlacementEntry* entry_;
  ProgressPanel* progress_ = new ProgressPanel;
  KeyButton *retake_, *undo_, *unreachable_, *pause_, *finish_, *run_on_, *corrected_;
};

}  // namespace leadline::ui
