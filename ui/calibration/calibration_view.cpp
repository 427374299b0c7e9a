#include "ui/calibration/calibration_view.hpp"

#include "orchestrator/present/summary/calibration.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "ui/widgets/dialogs.hpp"

namespace leadline::ui {

using std::chrono::milliseconds;
using summary::part;
using summary::Tone;

CalibrationView::CalibrationView(const Station& station, const QString& study)
    : View(station, study),
      details_feed_(client(), milliseconds(50), path(client().is_owner() ? "details" : ""),
                    [this](const Json& details) { show_details(details); }),
      request_feed_(
          client(), milliseconds(0),
          [this](Then then) { client().command(path("ask"), signed_body(), std::move(then)); },
          [this](const Json& reply) { show_request(reply); }),
      preview_feed_(
          client(), milliseconds(80), path("preview"), [this](const Json& preview) { show_preview(preview); },
          [this](const QString& message) { show_preview({{"message", message.toStdString()}}); }),
      entry_(new PlacementEntry(station.preferences)) {
  caption_->setAlignment(Qt::AlignCenter);
  live_->hide();
  QBoxLayout* placing =
      column({{card(column({caption_, {distance_, 1}}, 0)), 4}, {live_, 5}, notice_, card(row({entry_}))});
  QBoxLayout* halves = row({{placing, 1}, {progress_, 1}}, 12);
  setLayout(column({{halves, 1}, make_buttons()}, 12));
  setFocusProxy(entry_);

  entry_->on_submit = [this](const TypedPlacement& placement) { start_countdown(placement); };
  entry_->on_edit = [this] { cancel_countdown(); };
  entry_->on_problem = [this](const QString& message) { complain(message); };
  on_key(this, Qt::Key_PageUp, [this] { cancel_countdown(); });
  countdown_.callOnTimeout(this, [this] { count_down(); });
  ask_again_.setSingleShot(true);
  ask_again_.callOnTimeout(this, [this] { request_feed_.refresh(); });
  simulated_operator_.setSingleShot(true);
  simulated_operator_.callOnTimeout(this, [this] { start_countdown({}); });
  set_step(Step::kPlacing);
}

QLayout* CalibrationView::make_buttons() {
  retake_ = new KeyButton(tr("Retake"), Qt::Key_R, [this] { undo(true); });
  undo_ = new KeyButton(tr("Undo"), Qt::Key_U, [this] { undo(false); });
  unreachable_ = new KeyButton(tr("Cannot reach"), Qt::Key_X, [this] { give_up_distance(); });
  pause_ = new KeyButton(tr("Pause"), Qt::Key_P, [this] {
    cancel_countdown();
    client().command(path(part(details_, "state") == "paused" ? "resume" : "pause"), signed_body());
  });
  finish_ = new KeyButton(tr("Finish"), Qt::Key_F, [this] { confirm_finish(); });
  run_on_ = new KeyButton(tr("Simulated operator"), Qt::Key_S, [this] { set_step(step_); });
  corrected_ = new KeyButton(tr("Plot after correction"), Qt::Key_C, [this] { show_progress(); });
  run_on_->setCheckable(true);
  run_on_->hide();
  corrected_->setCheckable(true);
  for (KeyButton* button : {pause_, finish_, corrected_}) {
    if (!client().is_owner()) button->hide();
  }
  return row({retake_, undo_, unreachable_, pause_, finish_, Part(), run_on_, corrected_});
}

void CalibrationView::refresh() {
  if (!details_.is_null()) request_feed_.refresh();
  details_feed_.refresh();
}

void CalibrationView::back() { step_ == Step::kCountingDown ? cancel_countdown() : View::back(); }

void CalibrationView::show_details(const Json& details) {
  if (details.at("state") == "finished") return station().go({Page::kResult, study()});
  const bool first = details_.is_null();
  details_ = details;
  const std::string source = details.at("source");

  rig_ = source == "manual" ? Rig::kManual : part(details, "places_board") == true ? Rig::kStandIn : Rig::kCamera;
  entry_->set_rig(rig_);
  run_on_->setVisible(rig_ == Rig::kStandIn);
  pause_->setText(details["state"] == "paused" ? tr("Resume") : tr("Pause"));
  show_progress();
  set_step(step_);
  if (!first) return;
  notice_->say(first_hint(), Tone::kNeutral);
  request_feed_.refresh();
  if (source == "manual" || source == "table") return;
  live_->show();
  preview_feed_.refresh();
}

QString CalibrationView::first_hint() const {
  if (rig_ == Rig::kStandIn) return tr("Press Enter for each placement, or S to let a simulated operator do the rest.");
  if (rig_ == Rig::kManual) return tr("Type the distance by tape and the camera's reading, each followed by Enter.");
  return tr("Type the distance by tape. Then Enter, Space or Page Down captures.");
}

void CalibrationView::show_progress() {
  if (!details_.is_null()) progress_->show_details(details_, station().preferences.unit, corrected_->isChecked());
}

void CalibrationView::show_request(const Json& reply) {
  if (step_ == Step::kSending) return;
  if (reply.at("requests").empty()) return show_no_request(reply);
  const Json& request = reply["requests"].front();
  const bool fresh = !request_ || request_->id != request.at("id");
  request_ = Request{request["id"], request.at("distance_mm")};
  const Json& purpose = part(request, "purpose");
  caption_->setText(purpose == "check"   ? tr("To check the result, place the board at")
                    : purpose == "drift" ? tr("To check for drift, place the board again at")
                                         : tr("Place the board at"));
  distance_->say(qt(format_distance(request_->distance_mm, station().preferences.unit)));
  if (!fresh) return;
  if (!part(part(part(details_, "study"), "range"), "marks_mm").empty()) entry_->offer_mark(request_->distance_mm);
  set_step(Step::kPlacing);
}

void CalibrationView::show_no_request(const Json& reply) {
  const Json& reason = part(reply, "reason");
  if (reason == "finished") return;  // the details lead on to the result
  request_.reset();
  caption_->setText(qt(reply.value("message", "")));
  distance_->say(reason == "paused"       ? tr("Paused")
                 : reason == "warming_up" ? tr("Warming up")
                                          : tr("Stopped"),
                 chart::Ink::kGrey);
  if (reply.contains("retry_after_s"))
    ask_again_.start(qBound(100, qRound(1000 * reply["retry_after_s"].get<double>()), 5000));
  set_step(Step::kPlacing);
}

void CalibrationView::show_preview(const Json& preview) {
  preview_feed_.refresh();
  depth_->show_preview(preview, 1.25 * details_.at("max_mm").get<double>());
  if (step_ != Step::kPlacing) return;
  if (part(preview, "connected") != true) return gauge_->say(tr("No picture"));
  if (!preview.contains("board")) return gauge_->say(tr("No board in view"));
  if (!request_) return gauge_->say(tr("Board in view"));
  const double expected_mm = request_->distance_mm + origin_offset_mm() +
                             summary::curve_at(details_, request_->distance_mm).value("error_mm", 0.0);
  gauge_->guide(expected_mm - preview["board"].at("reading_mm").get<double>(), request_->distance_mm,
                station().preferences.unit);
}

double CalibrationView::origin_offset_mm() const {
  return details_.value(Json::json_pointer("/study/camera/origin_offset_mm"), 0.0);
}

/// Everything that depends on the step is set here.
void CalibrationView::set_step(Step step) {
  step_ = step;
  const bool sending = step == Step::kSending, can_place = request_ && !sending;
  if (step != Step::kCountingDown) countdown_.stop();
  entry_->lock(sending);
  entry_->expect(can_place ? std::optional(request_->distance_mm) : std::nullopt);
  unreachable_->setEnabled(can_place);
  retake_->setEnabled(!sending && part(details_, "samples") > 0);
  undo_->setEnabled(!sending);
  if (step != Step::kPlacing || !request_ || !run_on_->isChecked()) {
    simulated_operator_.stop();
  } else if (!simulated_operator_.isActive()) {
    simulated_operator_.start(milliseconds(400));
  }
}

void CalibrationView::start_countdown(const TypedPlacement& placement) {
  if (step_ != Step::kPlacing || !request_) return;
  placement_ = placement;
  const bool someone_in_view = placement.true_mm && !live_->isHidden();
  seconds_left_ = someone_in_view ? station().preferences.countdown_s : 0;
  set_step(Step::kCountingDown);
  countdown_.start(std::chrono::seconds(1));
  count_down();
}

void CalibrationView::count_down() {
  if (seconds_left_ == 0) return capture();
  station().desktop.play(Sound::kTick);
  notice_->say(tr("Page Up or Escape stops the countdown."), Tone::kNeutral);
  gauge_->say(tr("Step out of view"), QString::number(seconds_left_--), chart::Ink::kText);
}

void CalibrationView::cancel_countdown() {
  if (step_ != Step::kCountingDown) return;
  notice_->say(tr("Nothing was captured."), Tone::kNeutral);
  set_step(Step::kPlacing);
}

void CalibrationView::capture() {
  Json body{{"request", request_->id}};
  if (placement_.true_mm) body["true_mm"] = *placement_.true_mm;
  if (placement_.reading_mm) body["reading_mm"] = *placement_.reading_mm;
  if (rig_ != Rig::kManual) station().desktop.play(Sound::kCapture);
  if (placement_.true_mm && rig_ != Rig::kManual) notice_->say(tr("Leave the board where it is."), Tone::kNeutral);
  gauge_->say(tr("Capturing…"), {}, chart::Ink::kText);
  send(rig_ == Rig::kManual ? "tell" : "capture", body, [this](const Json& reply) { show_stored(reply); });
}

void CalibrationView::show_stored(const Json& reply) {
  if (reply.at("suspect") == true) {
    return complain(
        tr("Stored, but it does not fit the others. Check the distance and the view, and press R to retake it."));
  }
  station().desktop.play(Sound::kSuccess);
  const double true_mm = reply.value("true_mm", placement_.true_mm.value_or(0));
  const double error_mm = reply.value("reading_mm", placement_.reading_mm.value_or(0)) - origin_offset_mm() - true_mm;
  notice_->say(
      (error_mm < 0 ? tr("Stored. At %1 the camera read %2 short.") : tr("Stored. At %1 the camera read %2 long."))
          .arg(qt(format_distance(true_mm, station().preferences.unit)), qt(summary::size_text(std::abs(error_mm)))),
      Tone::kGood);
}

void CalibrationView::undo(bool retake) {
  run_on_->setChecked(false);
  send("undo", {{"retake", retake}}, [this, retake](const Json&) {
    notice_->say(retake ? tr("Taken back. Measure that placement again.") : tr("The last answer was taken back."),
                 Tone::kNeutral);
  });
}

void CalibrationView::give_up_distance() {
  const QString distance = distance_->text();
  send("tell", {{"request", request_->id}, {"outcome", "unreachable"}}, [this, distance](const Json&) {
    notice_->say(tr("%1 will not be asked for again.").arg(distance), Tone::kNeutral);
  });
}

void CalibrationView::confirm_finish() {
  cancel_countdown();
  offer(this, tr("Finish this calibration now?"),
        tr("The result will rest on the placements so far. You can reopen it later."),
        {{tr("Finish"), [this] { client().command(path("finish"), signed_body()); }}, {tr("Go on")}});
}

void CalibrationView::send(const QString& call, const Json& body, const std::function<void(const Json&)>& then) {
  set_step(Step::kSending);
  const auto go_on = [this] {
    set_step(Step::kPlacing);
    refresh();
  };
  client().answer(path(call), signed_body(body),
                  {this,
                   [this, go_on, then](const Reply& reply) {
                     request_.reset();
                     entry_->clear();
                     go_on();
                     then(reply.json);
                   },
                   [this, go_on](const QString& message) {
                     run_on_->setChecked(false);
                     go_on();
                     complain(message);
                   }});
}

void CalibrationView::complain(const QString& message) {
  station().desktop.play(Sound::kTrouble);
  notice_->say(message);
}

}  // namespace leadline::ui
