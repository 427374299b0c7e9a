#include "ui/campaign/maps_tab.hpp"

#include "orchestrator/present/summary/campaign.hpp"

namespace leadline::ui {

MapsTab::MapsTab(View& view)
    : map_query_(
          view.client(), std::chrono::milliseconds(500),
          [this, &view](const auto& then) {
            asked_ = {x_->currentText().toStdString(), y_->currentText().toStdString(),
                      class_->currentText().toStdString()};
            view.query(asked_, then);
          },
          [this](const api::ModelMap& map) { show_map(map); }, [this](const QString& message) { show_none(message); }) {
  QBoxLayout* choices = row({});
  for (const auto& [name, box] :
       {std::pair{tr("&Across"), x_}, std::pair{tr("&Up"), y_}, std::pair{tr("&Class"), class_}}) {
    box->setFixedWidth(200);
    choices->addWidget(label_for(box, name));
    choices->addWidget(box);
    connect(box, &QComboBox::activated, this, [this] { map_query_.refresh(); });
  }
  choices->addStretch();
  choices->addWidget(label(tr("Other features are held at their medians."), "muted"));
  QBoxLayout* cards = row({});
  for (ChartView* map : maps_) cards->addWidget(card(row({map})), 1);
  setLayout(column({choices, notice_, {cards, 1}}));
}

void MapsTab::show_study(const api::LabelingStatus& labeling) {
  if (labeling.features.size() < 2) return show_none(tr("A map needs a pool with two features."));
  const bool first = x_->count() == 0;
  for (const auto& [box, names] :
       {std::pair{x_, &labeling.features}, {y_, &labeling.features}, {class_, &labeling.classes}}) {
    while (box->count() < std::ssize(*names)) box->addItem(qt((*names)[box->count()]));
  }
  if (first) {
    y_->setCurrentIndex(1);
    class_->setCurrentIndex(class_->count() - 1);
  }
  map_query_.refresh();
}

void MapsTab::show_map(const api::ModelMap& map) {
  notice_->say({});
  std::vector<chart::Chart> charts = summary::map_charts(asked_, map);
  for (std::size_t i = 0; i < maps_.size(); ++i) maps_[i]->show_chart(std::move(charts.at(i)));
}

void MapsTab::show_none(const QString& why) {
  notice_->say(why, summary::Tone::kNeutral);
  for (ChartView* map : maps_) map->show_chart({});
}

}  // namespace leadline::ui
