#include "ui/campaign/samples_tab.hpp"

#include "orchestrator/present/summary/campaign.hpp"
#include "ui/widgets/dialogs.hpp"

namespace leadline::ui {
namespace {

constexpr std::int64_t kSamplesOnPage = 500;

}  // namespace

SamplesTab::SamplesTab(View& view)
    : view_(view),
      page_query_(
          view.client(), std::chrono::milliseconds(200),
          [this](const auto& then) { view_.query(api::ListSamples{offset_, kSamplesOnPage}, then); },
          [this](const api::SamplePage& page) { show_page(page); }) {
  table_->setSelectionMode(TableView::ExtendedSelection);
  setLayout(column({row({withdraw_, withdraw_all_, Part(), position_, newer_, older_}), {table_, 1}}));
  setFocusProxy(table_);
  connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] { enable_buttons(); });
  enable_buttons();
}

void SamplesTab::show_page(const api::SamplePage& page) {
  samples_ = page.samples;
  const std::int64_t total = page.total, last = offset_ + std::ssize(samples_);
  table_->show_grid(summary::labels_grid(samples_));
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
  offset_ = std::max<std::int64_t>(0, offset_ + pages * kSamplesOnPage);
  older_->setEnabled(false);
  table_->scrollToTop();
  refresh();
}

void SamplesTab::withdraw_selected() {
  std::vector<std::int64_t> ids;
  for (const int row : table_->selected_rows()) ids.push_back(samples_.at(row).sample);
  confirm(ids.size() == 1 ? tr("Withdraw sample %1?").arg(ids[0]) : tr("Withdraw %1 samples?").arg(ids.size()),
          {.samples = ids});
}

void SamplesTab::withdraw_labeler() {
  const std::string name = samples_.at(table_->selected_rows().front()).by;
  confirm(tr("Withdraw every label by %1?").arg(qt(name)), {.labeler = name});
}

void SamplesTab::confirm(const QString& question, const api::Withdraw& which) {
  offer(this, question,
        tr("The model forgets what is withdrawn, and the log keeps it. The items can be labelled again."),
        {{tr("Withdraw"), [this, which] { view_.command(which); }}, {tr("Cancel")}});
}

}  // namespace leadline::ui
