#include "ui/home/study_form.hpp"

#include <QKeyEvent>
#include <QScrollArea>

namespace leadline::ui {

StudyForm::StudyForm(const Station& station) : View(station, {}) {
  create_ = new KeyButton(
      tr("Start"), Qt::Key_Enter,
      [this] {
        try {
          create();
        } catch (const std::invalid_argument& error) {
          show_problem(error.what());
        }
      },
      "primary");
  create_->setMinimumWidth(150);
}

void StudyForm::submit(Json study, const std::function<void()>& then) {
  name_->setText(name_->text().simplified().replace(' ', '-'));
  if (name_->text().isEmpty()) reject(name_, tr("Give the study a name."));
  study["name"] = name_->text().toStdString();
  problem_->say(tr("Making the study…"), summary::Tone::kNeutral);
  create_->setEnabled(false);
  name_->setReadOnly(true);
  client().command("studies", study,
                   {this, [then](const Reply&) { then(); }, [this](const QString& message) { show_problem(message); }});
}

void StudyForm::show_problem(const QString& message) {
  create_->setEnabled(true);
  name_->setReadOnly(false);
  problem_->say(message);
}

void StudyForm::reject(QWidget* field, const QString& message) {
  field->setFocus();
  if (auto* text = qobject_cast<QLineEdit*>(field)) text->selectAll();
  throw std::invalid_argument(message.toStdString());
}

void StudyForm::lay_out(QLayout* content, QLayout* extras, int width) {
  auto* sheet = new QWidget;
  sheet->setMaximumWidth(width);
  sheet->setLayout(column({content, problem_, row({extras, Part(), create_}), Part()}, 12));
  auto* centred = new QWidget;
  centred->setLayout(row({Part(), {sheet, 100}, Part()}, 0));
  auto* scroll = new QScrollArea;
  scroll->setFrameShape(QFrame::NoFrame);
  scroll->setFocusPolicy(Qt::NoFocus);
  scroll->setWidgetResizable(true);
  scroll->setWidget(centred);
  setLayout(row({scroll}));
}

QFormLayout* StudyForm::form_layout() {
  auto* form = new QFormLayout;
  form->setLabelAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  form->setHorizontalSpacing(16);
  form->setVerticalSpacing(10);
  return form;
}

QSpinBox* StudyForm::count_field(const QString& zero, int most) {
  auto* field = new QSpinBox;
  field->setRange(0, most);
  field->setSpecialValueText(zero);
  return field;
}

void StudyForm::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) return View::keyPressEvent(event);
  create_->click();
}

}  // namespace leadline::ui
