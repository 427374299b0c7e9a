#include "ui/campaign/campaign_view.hpp"

#include "orchestrator/present/summary/campaign.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "ui/widgets/dialogs.hpp"

namespace leadline::ui {

CampaignView::CampaignView(const Station& station, const QString& study)
    : View(station, study),
      feed_(client(), std::chrono::milliseconds(500), path("details"),
            [this](const Json& details) { show_details(details); }) {
  add_tabs();
  setLayout(column({figures_, notice_, {tabs_, 1}, make_buttons()}));
}

void CampaignView::add_tabs() {
  const auto page = [](QLayout* layout) {
    auto* widget = new QWidget;
    widget->setLayout(layout);
    return widget;
  };
  const auto titled = [](TableView* table) {
    return column({label(table->accessibleName(), "heading"), {table, 1}}, 6);
  };
  tabs_->addTab(
      page(row(
          {{card(column({{learning_, 1}, quality_})), 5}, {card(row({reliability_})), 4}, {card(row({balance_})), 3}})),
      tr("Progress"));
  tabs_->addTab(maps_, tr("Maps"));
  tabs_->addTab(page(column({{titled(labelers_), 1}, {row({{titled(requests_), 1}, {titled(schedule_), 1}}), 1}})),
                tr("Labelers and schedule"));
  tabs_->addTab(samples_, tr("Samples"));
  for (int i = 0; i < tabs_->count(); ++i) {
    tabs_->setTabText(i, QString("%1  %2").arg(i + 1).arg(tabs_->tabText(i)));
    on_key(this, QString::number(i + 1), [this, i] {
      tabs_->setCurrentIndex(i);
      tabs_->currentWidget()->setFocus();
    });
  }
  connect(tabs_, &QTabWidget::currentChanged, &feed_, [this] { refresh_tab(); });
}

QLayout* CampaignView::make_buttons() {
  pause_ = new KeyButton(tr("Pause"), Qt::Key_P,
                         [this] { client().command(path(halted_ ? "resume" : "pause"), signed_body()); });
  const auto finish = [this] {
    offer(this, tr("Finish this campaign?"), tr("No more items are handed out. You can resume it later."),
          {{tr("Finish"), [this] { client().command(path("finish"), signed_body()); }}, {tr("Go on")}});
  };
  return row(
      {pause_, new KeyButton(tr("Finish"), Qt::Key_F, finish), Part(),
       new KeyButton(tr("Report"), Qt::Key_O, [this] { save_file("report", "-report.html", true); }),
       new KeyButton(tr("Save labels"), Qt::Key_S, [this] { save_file("export?format=samples", "-labels.csv"); }),
       new KeyButton(tr("Save model"), Qt::Key_M, [this] { save_file("export?format=model", "-model.json"); }),
       new KeyButton(tr("Label items"), Qt::Key_L, [this] { station().go({Page::kLabeling, study()}); }, "primary")});
}

void CampaignView::show_details(const Json& details) {
  details_ = details;
  std::vector<summary::Fact> figures = summary::campaign_figures(details);
  figures.insert(figures.begin(), {tr("State").toStdString(), summary::term(details.at("state"))});
  if (details.contains("robot"))
    figures.push_back({tr("Robot").toStdString(), summary::term(details["robot"].at("state"))});
  figures_->show_facts(figures);
  show_state();
  learning_->show_chart(summary::learning_chart(details));
  quality_->setText(qt(summary::quality_note(details)));
  reliability_->show_chart(summary::reliability_chart(summary::part(details, "reliability")));
  balance_->show_chart(summary::balance_chart(details));
  labelers_->show_table(summary::labelers_table(details));
  requests_->show_table(summary::requests_table(details));
  schedule_->when_empty =
      details.contains("schedule") ? tr("No window is open or to come.") : tr("This campaign is always open.");
  schedule_->show_table(summary::schedule_table(details));
  refresh_tab();
}

void CampaignView::show_state() {
  const Json& robot = summary::part(details_, "robot");
  const bool robot_waits = summary::part(robot, "state") == "waiting";
  halted_ = details_.at("state") != "active" || robot_waits;
  pause_->setText(halted_ ? tr("Resume") : tr("Pause"));
  notice_->say(qt((robot_waits ? robot : details_).value("reason", "")),
               robot_waits ? summary::Tone::kBad : summary::Tone::kNeutral);
}

// Maps and samples cost the service more than the details do, so only the tab in view asks for them.
void CampaignView::refresh_tab() {
  if (tabs_->currentWidget() == maps_ && !details_.is_null()) maps_->show_study(details_);
  if (tabs_->currentWidget() == samples_) samples_->refresh();
}

}  // namespace leadline::ui
