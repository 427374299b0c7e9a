#include "ui/labeling/labeling_view.hpp"

#include <cmath>
#include <ranges>

#include "orchestrator/present/input/keys.hpp"
#include "orchestrator/present/summary/campaign.hpp"
#include "orchestrator/present/summary/wording.hpp"

namespace leadline::ui {
namespace {

/// Name and value side by side, in as many pairs of columns as keep most pools on one screen.
summary::Grid features_grid(const std::map<std::string, double>& features) {
  constexpr std::size_t kRowsInView = 15, kMostPairs = 4;
  const std::size_t pairs = std::clamp<std::size_t>((features.size() + kRowsInView - 1) / kRowsInView, 1, kMostPairs);
  summary::Grid grid{.rows = std::vector((features.size() + pairs - 1) / pairs, summary::Row(2 * pairs))};
  for (std::size_t i = 0; i < pairs; ++i) {
    grid.columns.push_back({QObject::tr("Feature").toStdString(), true});
    grid.columns.push_back({QObject::tr("Value").toStdString()});
  }
  for (std::size_t i = 0; const auto& [name, value] : features) {
    summary::Row& row = grid.rows[i % grid.rows.size()];
    const std::size_t pair = i++ / grid.rows.size();
    row[2 * pair] = name;
    row[2 * pair + 1] = std::isnan(value) ? summary::kUnknown : fmt::format("{:.6g}", value);
  }
  return grid;
}

}  // namespace

LabelingView::LabelingView(const Station& station, const QString& study)
    : View(station, study),
      status_query_(
          client(), std::chrono::milliseconds(250), [this](const auto& then) { query(api::GetStatus{}, then); },
          [this](const api::Status& status) { show_status(status); }),
      queue_(*this, [this] { show_item(); }) {
  waiting_->setAlignment(Qt::AlignCenter);
  features_->setSelectionMode(TableView::NoSelection);
  features_->setProperty("role", "features");
  for (QWidget* page : std::initializer_list<QWidget*>{waiting_, picture_, features_}) stage_->addWidget(page);
  setLayout(row({{card(column({heading_, picture_problem_, {stage_, 1}})), 1}, make_side_panel()}, 12));
  show_item();
}

QWidget* LabelingView::make_side_panel() {
  skip_ = new KeyButton(tr("Skip"), Qt::Key_S, [this] { tell({.outcome = api::Outcome::kSkipped}, tr("skipped")); });
  undo_ = new KeyButton(tr("Undo"), Qt::Key_U, [this] { undo(); });
  on_key(undo_, Qt::Key_Backspace, [this] { undo_->click(); });
  show_guess_ = new KeyButton(tr("Show the model's guess"), Qt::Key_G, [this] { show_item(); });
  show_guess_->setCheckable(true);
  auto* watch =
      new KeyButton(tr("Watch the campaign"), Qt::Key_W, [this] { station().go({Page::kCampaign, study()}); });
  if (!client().is_owner()) watch->hide();

  answers_->setFrameShape(QFrame::NoFrame);
  answers_->setFocusPolicy(Qt::NoFocus);
  answers_->setWidgetResizable(true);
  auto* panel = new QWidget;
  panel->setFixedWidth(340);
  panel->setLayout(
      column({figures_, counts_, {answers_, 1}, guess_, notice_, row({skip_, undo_}), show_guess_, watch}));
  return panel;
}

void LabelingView::show_status(const api::Status& status) {
  show_classes(status.labeling.value().classes);
  const std::vector<summary::Fact> counts = summary::campaign_counts(status);
  figures_->show_facts({counts.front()});
  QStringList others;
  for (const auto& [name, value] : counts | std::views::drop(1)) others << qt(name) + ": " + qt(value);
  counts_->setText(others.join("  ·  "));
  if (status.state != api::State::kActive) queue_.give_back();
  queue_.fill();
}

void LabelingView::show_classes(const std::vector<std::string>& classes) {
  if (std::exchange(classes_, classes) == classes) return;
  const input::ClassKeys keys(classes);
  QBoxLayout* buttons = column({}, 8);
  for (std::size_t i = 0; const std::string& name : classes) {
    const std::optional<char> digit = keys.digit(i++);  // A class without one is reached with Tab.
    auto* button = new KeyButton(
        qt(name).replace('&', "&&"), digit ? QString(QChar(*digit)) : QString(),
        [this, name] { tell({.label = name}, qt(name)); }, "answer");
    if (classes.size() <= 5) button->setMinimumHeight(60);
    buttons->addWidget(button);
  }
  buttons->addStretch();
  auto* panel = new QWidget;
  panel->setLayout(buttons);
  answers_->setWidget(panel);
}

void LabelingView::show_item() {
  const Item* item = undoing_ ? nullptr : queue_.current();
  skip_->setEnabled(item != nullptr);
  undo_->setEnabled(answers_given_ > 0);
  show_guess(item);
  picture_problem_->say(
      item && !item->picture_problem.isEmpty() ? tr("The picture cannot be shown: %1").arg(item->picture_problem) : "");
  if (!item) {
    heading_->clear();
    waiting_->setText(undoing_ || queue_.why_empty().isEmpty() ? tr("Fetching the next item…") : queue_.why_empty());
    return stage_->setCurrentWidget(waiting_);
  }
  const QString name = tr("Item %1").arg(qt(item->content.item)), object = qt(item->content.object);
  heading_->setText(object.isEmpty() ? name : name + "  ·  " + object);
  if (item->picture.isNull()) {
    const std::map<std::string, double>& features = item->content.features;
    features_->set_text_pixels(features.size() <= 10 ? 24 : 14);
    features_->show_grid(features_grid(features));
    return stage_->setCurrentWidget(features_);
  }
  picture_->show_item(*item);
  stage_->setCurrentWidget(picture_);
}

void LabelingView::show_guess(const Item* item) {
  guess_->setVisible(item && show_guess_->isChecked());
  if (guess_->isHidden()) return;
  const std::vector<float> chances = item->content.probabilities.value_or(std::vector<float>());
  const auto best = std::ranges::max_element(chances);
  guess_->setText(chances.empty() || chances.size() > classes_.size()
                      ? tr("The model has no guess yet.")
                      : tr("The model guesses %1 (%2%).")
                            .arg(qt(classes_[best - chances.begin()]), QString::number(qRound(100 * *best))));
}

void LabelingView::tell(api::Tell told, const QString& said) {
  if (undoing_ || !queue_.current()) return;
  const Item item = queue_.take();
  ++answers_given_;
  const QString name = qt(item.content.item);
  told.request = item.request;
  answer(std::move(told), {this, {}, [this, name](const QString& message) {
                             station().desktop.play(Sound::kTrouble);
                             notice_->say({});
                             answers_given_ = 0;  // or undo would take back the answer before
                             show_item();
                             client().on_refusal(tr("Your answer for item %1 was not stored. %2").arg(name, message));
                           }});
  notice_->say(tr("Item %1: %2").arg(name, said), summary::Tone::kNeutral);
  queue_.fill();
  show_item();
}

void LabelingView::undo() {
  if (std::exchange(undoing_, true)) return;
  --answers_given_;
  show_item();
  const auto finish = [this](const QString& message, summary::Tone tone) {
    undoing_ = false;
    notice_->say(message, tone);
    show_item();
  };
  answer(api::Undo{.retake = true},
         {this,
          [this, finish](const api::Withdrawal& undone) {
            for (const api::Request& request : undone.requests.value_or(std::vector<api::Request>()))
              queue_.put_first(request);
            finish(tr("Your last answer was taken back."), summary::Tone::kNeutral);
          },
          [finish](const QString& message) { finish(message, summary::Tone::kBad); }});
}

}  // namespace leadline::ui
