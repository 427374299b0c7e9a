#include "ui/campaign/samples_tab.hpp"

#include "orchestrator/present/summary/campaign.hpp"
#include "ui/widgets/dialogs.hpp"

namespace leadline::ui {
namespace {

constexpr int kSamplesOnPage = 500;

}  // namespace

SamplesTab::SamplesTab(View& view)
    : view_(view),
      feed_(
          view.client(), std::chrono::milliseconds(200),
          [this](Then then) {
            view_.client().get(view_.path(QString("samples?offset=%1&limit=%2").arg(offset_).arg(kSamplesOnPage)),
                               std::move(then));
          },
          [this](const Json& page) { show_page(page); }) {
  table_->setSelectionMode(TableView::ExtendedSelection);
  setLayout(column({row({withdraw_, withdraw_all_, Part(), position_, newer_, older_}), {table_, 1}}));
  setFocusProxy(table_);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] { enable_buttons(); });
  enable_buttons();
}

void SamplesTab::show_page(const Json& page) {
  samples_ = page.at("samples");
  const int total = page.at("total"), last = offset_ + samples_.size();
  table_->show_table(summary::labels_table(samples_));
  position_->setText(total == 0 ? "" : tr("%1 to %2 of %3").arg(offset_ + 1).arg(last).arg(total));
  newer_->setEnabled(offset_ > 0);
  older_->setEnabled(last < total);
  enable_buttons();
}

void SamplesTab::enable_buttons() {
  withdraw_->setEnabled(!table_->selected_rows().empty());
  withdraw_all_->setEnabled(table_->selected_rows().size() == 1);
}

void SamplesTab::turn(int pages) {
  offset_ = std::max(0, offset_ + pages * kSamplesOnPage);
  older_->setEnabled(false);
  table_->scrollToTop();
  refresh();
}

void SamplesTab::withdraw_selected() {
  Json ids = Json::array();
  for (const int row : table_->selected_rows()) ids.push_back(samples_.at(row).at("sample"));
  confirm(
      ids.size() == 1 ? tr("Withdraw sample %1?").arg(qt(ids[0].dump())) : tr("Withdraw %1 samples?").arg(ids.size()),
      {{"samples", ids}});
}

void SamplesTab::withdraw_labeler() {
  const std::string name = samples_.at(table_->selected_rows().front()).value("by", "");
  confirm(tr("Withdraw every label by %1?").arg(qt(name)), {{"labeler", name}});
}

void SamplesTab::confirm(const QString& question, const Json& which) {
  offer(this, question,
        tr("The model forgets what is withdrawn, and the log keeps it. The items can be labelled again."),
        {{tr("Withdraw"), [this, which] { view_.client().command(view_.path("withdraw"), view_.signed_body(which)); }},
         {tr("Cancel")}});
}

}  // namespace leadline::ui
