#include "ui/forms/form.hpp"

#include <QKeyEvent>
#include <QScrollArea>

namespace leadline::ui {

Form::Form(const Station& station, const QString& study, const QString& button) : View(station, study) {
  submit_ = new KeyButton(
      button, Qt::Key_Enter,
      [this] {
        try {
          submit();
        } catch (const std::invalid_argument& error) {
          show_problem(error.what());
        }
      },
      "primary");
  submit_->setMinimumWidth(150);
  footer_->setLayout(column({problem_, row({extras_, Part(), submit_})}, 12));
  footer_->hide();
}

void Form::show_waiting(const QString& message) {
  submit_->setEnabled(false);
  problem_->say(message, summary::Tone::kNeutral);
}

void Form::show_problem(const QString& message) {
  submit_->setEnabled(true);
  problem_->say(message);
}

void Form::lay_out(QLayout* content, QLayout* extras, int width) {
  auto* sheet = new QWidget;
  sheet->setMaximumWidth(width);
  extras_->addLayout(extras);
  sheet->setLayout(column({content, footer_, Part()}, 12));
  footer_->show();
  auto* centred = new QWidget;
  centred->setLayout(row({Part(), {sheet, 100}, Part()}, 0));
  auto* scroll = new QScrollArea;
  scroll->setFrameShape(QFrame::NoFrame);
  scroll->setFocusPolicy(Qt::NoFocus);
  scroll->setWidgetResizable(true);
  scroll->setWidget(centred);
  setLayout(row({scroll}));
}

void Form::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) return View::keyPressEvent(event);
  submit_->click();
}

void NewStudyForm::create(api::StudySpec spec, const std::function<void(const QString&)>& then) {
  const QString name = name_->text().simplified().replace(' ', '-');
  name_->setText(name);
  if (name.isEmpty()) reject(name_, tr("Give the study a name."));
  std::visit([&](auto& of_kind) { of_kind.name = name.toStdString(); }, spec);
  show_waiting(tr("Making the study…"));
  client().command({}, api::CreateStudy{api::to_document(spec)},
                   {this, [then, name](const api::Status&) { then(name); },
                    [this](const QString& message) { show_problem(message); }});
}

}  // namespace leadline::ui
