#include "ui/campaign/maps_tab.hpp"

#include "orchestrator/present/summary/campaign.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline::ui {

MapsTab::MapsTab(View& view)
    : feed_(
          view.client(), std::chrono::milliseconds(500),
          [this, &view](Then then) {
            asked_ = {{"x", x_->currentText().toStdString()},
                      {"y", y_->currentText().toStdString()},
                      {"class", class_->currentText().toStdString()}};
            view.client().query(view.path("map"), asked_, std::move(then));
          },
          [this](const Json& map) { show_map(map); }, [this](const QString& message) { show_none(message); }) {
  QBoxLayout* choices = row({});
  for (const auto& [name, box] :
       {std::pair{tr("&Across"), x_}, std::pair{tr("&Up"), y_}, std::pair{tr("&Class"), class_}}) {
    box->setFixedWidth(200);
    choices->addWidget(label_for(box, name));
    choices->addWidget(box);
    connect(box, &QComboBox::activated, this, [this] { feed_.refresh(); });
  }
  choices->addStretch();
  choices->addWidget(label(tr("Other features are held at their medians."), "muted"));
  QBoxLayout* cards = row({});
  for (ChartView* map : maps_) cards->addWidget(card(row({map})), 1);
  setLayout(column({choices, notice_, {cards, 1}}));
}

void MapsTab::show_study(const Json& status) {
  const Json& features = summary::part(status, "features");
  if (features.size() < 2) return show_none(tr("A map needs a pool with two features."));
  if (x_->count() == 0) {
    for (const std::string name : features) {
      x_->addItem(qt(name));
      y_->addItem(qt(name));
    }
    for (const std::string name : status.at("classes")) class_->addItem(qt(name));
    y_->setCurrentIndex(1);
    class_->setCurrentIndex(class_->count() - 1);
  }
  feed_.refresh();
}

void MapsTab::show_map(const Json& map) {
  notice_->say({});
  std::vector<chart::Chart> charts = summary::map_charts(asked_, map);
  for (std::size_t i = 0; i < maps_.size(); ++i) maps_[i]->show_chart(std::move(charts.at(i)));
}

void MapsTab::show_none(const QString& why) {
  notice_->say(why, summary::Tone::kNeutral);
  for (ChartView* map : maps_) map->show_chart({});
}

}  // namespace leadline::ui
