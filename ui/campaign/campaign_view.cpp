#include "ui/campaign/campaign_view.hpp"

#include "orchestrator/present/summary/campaign.hpp"
#include "orchestrator/present/summary/study.hpp"
#include "orchestrator/present/summary/wording.hpp"
#include "ui/widgets/dialogs.hpp"

namespace leadline::ui {

CampaignView::CampaignView(const Station& station, const QString& study)
    : View(station, study),
      details_query_(
          client(), std::chrono::milliseconds(500), [this](const auto& then) { query(api::GetDetails{}, then); },
          [this](const api::Details& details) { show_details(std::get<api::LabelingDetails>(details)); }) {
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
  classes_->setSelectionMode(TableView::NoSelection);
  tabs_->addTab(page(row({{card(column({{learning_, 1}, quality_})), 5},
                          {card(row({reliability_})), 4},
                          {column({{classes_, 1}, {card(row({balance_})), 1}}), 4}})),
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
  connect(tabs_, &QTabWidget::currentChanged, &details_query_, [this] { refresh_tab(); });
}

QLayout* CampaignView::make_buttons() {
  pause_ = new KeyButton(tr("Pause"), Qt::Key_P, [this] { halted_ ? command(api::Resume{}) : command(api::Pause{}); });
  const auto finish = [this] {
    offer(this, tr("Finish this campaign?"), tr("No more items are handed out. You can resume it later."),
          {{tr("Finish"), [this] { command(api::Finish{}); }}, {tr("Go on")}});
  };
  return row(
      {pause_, new KeyButton(tr("Finish"), Qt::Key_F, finish),
       new KeyButton(tr("Amend"), Qt::Key_A, [this] { station().go({Page::kAmend, study()}); }), Part(),
       new KeyButton(tr("Report"), Qt::Key_O, [this] { save_report(); }),
       new KeyButton(tr("Save labels"), Qt::Key_S, [this] { save_export(api::ExportFormat::kSamples, "-labels.csv"); }),
       new KeyButton(tr("Save model"), Qt::Key_M, [this] { save_export(api::ExportFormat::kModel, "-model.json"); }),
       new KeyButton(tr("Label items"), Qt::Key_L, [this] { station().go({Page::kLabeling, study()}); }, "primary")});
}

void CampaignView::show_details(const api::LabelingDetails& details) {
  const api::Status& status = details.status;
  labeling_ = status.labeling.value();
  std::vector<summary::Fact> figures = summary::campaign_figures(status);
  figures.insert(figures.begin(), {tr("State").toStdString(), summary::term(status.state)});
  if (const auto& robot = labeling_->robot) figures.push_back({tr("Robot").toStdString(), summary::term(robot->state)});
  figures_->show_facts(figures);
  show_state(status);
  learning_->show_chart(summary::learning_chart(details));
  quality_->setText(qt(summary::quality_note(status)));
  classes_->show_grid(summary::classes_grid(status));
  reliability_->show_chart(summary::reliability_chart(details.reliability));
  balance_->show_chart(summary::balance_chart(details));
  labelers_->show_grid(summary::labelers_grid(details.labelers));
  requests_->show_grid(summary::requests_grid(details.requests));
  schedule_->when_empty =
      labeling_->schedule ? tr("No window is open or to come.") : tr("This campaign is always open.");
  schedule_->show_grid(summary::schedule_grid(status));
  refresh_tab();
}

void CampaignView::show_state(const api::Status& status) {
  const std::vector<summary::Banner> robots = summary::waiting_robots(status);
  halted_ = status.state != api::State::kActive || !robots.empty();
  pause_->setText(halted_ ? tr("Resume") : tr("Pause"));
  QStringList lines{joined({status.reason, summary::issue_text(status)}, " ")};
  if (status.state == api::State::kFinished)
    lines.back() += tr(" To go on past its budget or target, press A and raise them.");
  for (const summary::Banner& robot : robots) lines << qt(robot.headline + ". " + robot.detail);
  notice_->say(lines.join('\n').trimmed(), robots.empty() ? summary::Tone::kNeutral : summary::Tone::kBad);
}

// Maps and samples cost the service more than the details do, so only the tab in view asks for them.
void CampaignView::refresh_tab() {
  if (tabs_->currentWidget() == maps_ && labeling_) maps_->show_study(*labeling_);
  if (tabs_->currentWidget() == samples_) samples_->refresh();
}

}  // namespace leadline::ui
