#include "ui/calibration/result_view.hpp"

#include "orchestrator/present/summary/calibration.hpp"
#include "ui/widgets/dialogs.hpp"

namespace leadline::ui {

ResultView::ResultView(const Station& station, const QString& study)
    : View(station, study),
      feed_(client(), std::chrono::milliseconds(200), path(client().is_owner() ? "details" : ""),
            [this](const Json& details) { show_details(details); }) {
  banner_->setMinimumHeight(84);
  if (!client().is_owner()) {
    setLayout(column({banner_, figures_, Part()}, 12));
    return;
  }
  setLayout(
      column({banner_, figures_, {row({{card(row({before_})), 1}, {card(row({after_})), 1}}), 1}, make_buttons()}, 12));
}

QLayout* ResultView::make_buttons() {
  const auto retake = [this] {
    offer(this, tr("Retake the last placement?"),
          tr("It is taken back, and the verdict with it, until you have measured it again."),
          {{tr("Retake"), [this] { client().answer(path("undo"), signed_body({{"retake", true}})); }}, {tr("Cancel")}});
  };
  return row(
      {new KeyButton(tr("Report"), Qt::Key_O, [this] { save_file("report", "-report.html", true); }),
       new KeyButton(tr("Save correction file"), Qt::Key_S,
                     [this] { save_file("export?format=correction", "-correction.json"); }),
       new KeyButton(tr("Save lookup table"), Qt::Key_T, [this] { save_file("export?format=lookup", "-lookup.csv"); }),
       Part(), new KeyButton(tr("Retake the last"), Qt::Key_R, retake),
       new KeyButton(tr("Reopen"), Qt::Key_P, [this] { client().command(path("resume"), signed_body()); }),
       new KeyButton(
           tr("Next camera"), Qt::Key_N, [this] { station().go({Page::kNewCalibration, study()}); }, "primary")});
}

void ResultView::show_details(const Json& details) {
  if (details.at("state") != "finished") return station().go({Page::kCalibrating, study()});
  const summary::Outcome outcome = summary::calibration_outcome(details);
  set_tone(*banner_, outcome.tone);
  verdict_->setText(qt(outcome.headline));
  QStringList sentences{qt(outcome.detail)};
  for (const std::string& warning : summary::calibration_warnings(details)) sentences << qt(warning);
  detail_->setText(sentences.join('\n'));
  figures_->show_facts(summary::calibration_figures(details));
  before_->show_chart(summary::curve_chart(details, station().preferences.unit));
  after_->show_chart(summary::corrected_chart(details, station().preferences.unit));
}

}  // namespace leadline::ui
