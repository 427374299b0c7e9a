#include "ui/labeling/labeling_view.hpp"

#include <QScrollArea>

#include "orchestrator/present/summary/wording.hpp"

namespace leadline::ui {
namespace {

/// Name and value side by side, in as many pairs of columns as keep most pools on one screen.
summary::Table features_table(const Json& features) {
  constexpr std::size_t kRowsInView = 15, kMostPairs = 4;
  const std::size_t pairs = std::clamp<std::size_t>((features.size() + kRowsInView - 1) / kRowsInView, 1, kMostPairs);
  summary::Table table{.rows = std::vector((features.size() + pairs - 1) / pairs, summary::Row(2 * pairs))};
  for (std::size_t i = 0; i < pairs; ++i) {
    table.columns.push_back({QObject::tr("Feature").toStdString(), true});
    table.columns.push_back({QObject::tr("Value").toStdString()});
  }
  for (std::size_t i = 0; const auto& [name, value] : features.items()) {
    summary::Row& row = table.rows[i % table.rows.size()];
    const std::size_t pair = i++ / table.rows.size();
    row[2 * pair] = name;
    row[2 * pair + 1] =
        value.is_number() ? fmt::format("{:.6g}", value.get<double>()) : summary::plain_text(features, name.c_str());
  }
  return table;
}

}  // namespace

LabelingView::LabelingView(const Station& station, const QString& study)
    : View(station, study),
      status_feed_(client(), std::chrono::milliseconds(250), path(),
                   [this](const Json& status) { show_status(status); }),
      queue_(*this, [this] { show_item(); }) {
  waiting_->setAlignment(Qt::AlignCenter);
  features_->setSelectionMode(TableView::NoSelection);
  features_->setProperty("role", "features");
  for (QWidget* page : std::initializer_list<QWidget*>{waiting_, picture_, features_}) stage_->addWidget(page);
  setLayout(row({{card(column({heading_, picture_problem_, {stage_, 1}})), 1}, make_side_panel()}, 12));
  show_item();
}

QWidget* LabelingView::make_side_panel() {
  skip_ = new KeyButton(tr("Skip"), Qt::Key_S, [this] { answer("outcome", "skipped", tr("skipped")); });
  undo_ = new KeyButton(tr("Undo"), Qt::Key_U, [this] { undo(); });
  on_key(undo_, Qt::Key_Backspace, [this] { undo_->click(); });
  show_guess_ = new KeyButton(tr("Show the model's guess"), Qt::Key_G, [this] { show_item(); });
  show_guess_->setCheckable(true);
  auto* watch =
      new KeyButton(tr("Watch the campaign"), Qt::Key_W, [this] { station().go({Page::kCampaign, study()}); });
  if (!client().is_owner()) watch->hide();

  answers_->setLayout(column({}, 8));
  auto* classes = new QScrollArea;
  classes->setFrameShape(QFrame::NoFrame);
  classes->setFocusPolicy(Qt::NoFocus);
  classes->setWidgetResizable(true);
  classes->setWidget(answers_);
  auto* panel = new QWidget;
  panel->setFixedWidth(340);
  panel->setLayout(column({figures_, {classes, 1}, guess_, notice_, row({skip_, undo_}), show_guess_, watch}));
  return panel;
}

void LabelingView::show_status(const Json& status) {
  if (classes_.empty()) add_class_buttons(status.at("classes"));
  figures_->show_facts({{tr("Labels in this campaign").toStdString(), summary::progress_text(status)}});
  if (status.at("state") != "active") queue_.give_back();
  queue_.fill();
}

void LabelingView::add_class_buttons(const Json& classes) {
  auto* buttons = static_cast<QBoxLayout*>(answers_->layout());
  // Classes named 0 and 1 are on those keys: with "0" on key 1, every label would be flipped.
  const bool digits =
      std::ranges::all_of(classes, [](const std::string& name) { return name.size() == 1 && std::isdigit(name[0]); });
  for (const std::string name : classes) {
    classes_ << qt(name);
    // The tenth class is on 0, and any more are reached with Tab.
    const QKeySequence key(digits ? qt(name) : classes_.size() <= 10 ? QString::number(classes_.size() % 10) : "");
    auto* button =
        new KeyButton(qt(name).replace('&', "&&"), key, [this, name] { answer("label", name, qt(name)); }, "answer");
    if (classes.size() <= 5) button->setMinimumHeight(60);
    buttons->addWidget(button);
  }
  buttons->addStretch();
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
  const QString name = tr("Item %1").arg(qt(item->request.at("item"))), object = qt(item->request.value("object", ""));
  heading_->setText(object.isEmpty() ? name : name + "  ·  " + object);
  if (item->picture.isNull()) {
    const Json& features = summary::part(item->request, "features");
    features_->set_text_pixels(features.size() <= 10 ? 24 : 14);
    features_->show_table(features_table(features));
    return stage_->setCurrentWidget(features_);
  }
  picture_->show_item(*item);
  stage_->setCurrentWidget(picture_);
}

void LabelingView::show_guess(const Item* item) {
  guess_->setVisible(item && show_guess_->isChecked());
  if (guess_->isHidden()) return;
  const std::vector<double> chances = summary::numbers(summary::part(item->request, "probabilities"));
  const auto best = std::ranges::max_element(chances);
  guess_->setText(chances.empty()
                      ? tr("The model has no guess yet.")
                      : tr("The model guesses %1 (%2%).")
                            .arg(classes_.value(best - chances.begin()), QString::number(qRound(100 * *best))));
}

void LabelingView::answer(const char* field, const std::string& value, const QString& said) {
  if (undoing_ || !queue_.current()) return;
  const Item item = queue_.take();
  ++answers_given_;
  const QString name = qt(item.request.at("item"));
  client().answer(path("tell"), signed_body({{"request", item.request["id"]}, {field, value}}),
                  {this, {}, [this, name](const QString& message) {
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
  client().answer(path("undo"), signed_body({{"retake", true}}),
                  {this,
                   [this, finish](const Reply& reply) {
                     for (const Json& request : summary::part(reply.json, "requests")) queue_.put_first(request);
                     finish(tr("Your last answer was taken back."), summary::Tone::kNeutral);
                   },
                   [finish](const QString& message) { finish(message, summary::Tone::kBad); }});
}

}  // namespace leadline::ui
